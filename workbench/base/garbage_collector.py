"""Pausing the garbage collector while it would find nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """Pause the collector while code makes many objects that all stay, as in parsing a large document or importing.

    Collecting during such work doubles its time.
    """
    was_on = gc.isenabled()
    if was_on:  # otherwise another thread may be about to turn it back on
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
