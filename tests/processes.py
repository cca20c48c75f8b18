"""Checks on the processes that a test has started."""

import time
from contextlib import contextmanager
from pathlib import Path

import psutil


def eventually(condition):
    """Waits until `condition` gives a true value, and returns that."""
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.02)
    raise AssertionError("it never happened")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def announced(file="pid"):
    """The process that writes its ID to `file`."""
    return psutil.Process(int(eventually(lambda: Path(file).exists() and Path(file).read_text())))


@contextmanager
def no_child_left():
    """Fails if the block leaves any new child, even a dead one that was not waited for."""
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before
