"""Sparing the garbage collector work that cannot find anything."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """For making many objects that all stay: a large document, or imports. Collecting among them doubles the time."""
    was_on = gc.isenabled()
    if was_on:  # otherwise another thread may be about to turn it back on
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
