"""A consistent copy of a store that is in use."""

import errno
import os
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, select, text

from workbench.database import Database, DiskFull
from workbench.store import open_store
from workbench.store.tables import metadata

ROWS_AT_ONCE = 200


def copy_store(source: Database, file: Path) -> None:
    """Copy the store into the empty SQLite `file`. Raises OSError if the copy does not fit."""
    if source.file:
        source.copy_to(file)
        return
    with source.read() as reading:
        reading.execute(text("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"))
        try:
            _copy_rows(reading, file)
        except DiskFull as error:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
        finally:
            reading.execute(text("ROLLBACK"))


def _copy_rows(reading: Connection, file: Path) -> None:
    with closing(open_store(file)) as copy:
        with copy.write() as writing:
            for table in metadata.sorted_tables:
                rows = reading.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE))
                for part in rows.mappings().partitions():
                    writing.execute(table.insert(), [dict(row) for row in part])
        copy.empty_log()  # closing would do it too, but says nothing when the rows do not fit in the file
