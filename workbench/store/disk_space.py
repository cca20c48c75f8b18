"""Giving an SQLite store's space back on a full disk, where even erasing needs some room."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from workbench.base.atomic_files import save
from workbench.base.documents import MB
from workbench.database import Database, DiskFull, database_file
from workbench.errors import Refusal

RESERVE_BYTES = MB


def _reserve_of(file: Path) -> Path:
    return Path(f"{file.resolve()}-reserve")


def keep_reserve(store: Database) -> None:
    """Reserve some disk space in a file beside the store, unless the disk is nearly full."""
    if store.file and not (reserve := _reserve_of(store.file)).exists():
        with suppress(OSError, Refusal):
            if shutil.disk_usage(reserve.parent).free > 2 * RESERVE_BYTES:
                save(reserve, os.urandom(RESERVE_BYTES), 0o600)  # a file system may compress zeros


def release_reserve(location: str | Path) -> None:
    """Delete the reserve file, so that there is room to erase traces."""
    if file := database_file(location):
        with suppress(OSError):
            _reserve_of(file).unlink()


def in_steps_that_fit(store: Database, count: int, step: Callable[[int], object]) -> None:
    """Call `step` with numbers that add up to `count`, each as large as the disk allows. Raises DiskFull."""
    size = count
    while count:
        try:
            step(size)
            count -= size
            size = min(2 * size, count)
        except DiskFull:
            if size == 1:
                raise
            size //= 2
        if store.file:
            with suppress(DiskFull):  # the log may hold more than the file can take, until a later step
                store.empty_log()


@contextmanager
def freeing_cheaply(store: Database, connection: Connection) -> Iterator[None]:
    """Stop SQLite from overwriting what is erased, which some builds do and which needs as much room again.

    Call `shrink` afterwards, to remove the erased data from the file.
    """
    if not store.file:
        yield
        return
    usual = connection.exec_driver_sql("PRAGMA secure_delete").scalar()
    connection.exec_driver_sql("PRAGMA secure_delete=FAST").all()
    yield
    connection.exec_driver_sql(f"PRAGMA secure_delete={usual}").all()


def shrink(store: Database) -> bool:
    """Remove the free pages from the file. False if there is no room to do that."""
    if not store.file:
        return True
    with suppress(DiskFull):
        # This needs room for a copy of all that stays. It also lets a store of release 0.1.0 shrink in steps.
        _execute(store, "PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
    with suppress(DiskFull):
        in_steps_that_fit(
            store, _free_pages(store), lambda pages: _execute(store, f"PRAGMA incremental_vacuum({pages})")
        )
        store.empty_log()
        return not _free_pages(store)
    return False


def _free_pages(store: Database) -> int:
    with store.read() as connection:
        return int(connection.exec_driver_sql("PRAGMA freelist_count").scalar_one())


def _execute(store: Database, script: str) -> None:
    with store.read() as connection:
        driver: Any = connection.connection.driver_connection
        driver.executescript(script)  # `execute` would stop incremental_vacuum after one page
