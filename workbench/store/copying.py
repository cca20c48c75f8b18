"""A consistent copy of a store that is in use."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import select, text

from workbench.database import Database
from workbench.store import open_store
from workbench.store.tables import metadata

ROWS_AT_ONCE = 200


def copy_store(source: Database, file: Path) -> None:
    """`file` is empty."""
    with source.read() as reading:
        if source.file:
            driver: Any = reading.connection.driver_connection
            with closing(sqlite3.connect(file)) as target:
                driver.backup(target)
            return
        reading.execute(text("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"))
        try:
            with closing(open_store(file)) as copy, copy.write() as writing:
                for table in metadata.sorted_tables:
                    rows = reading.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE))
                    for part in rows.mappings().partitions():
                        writing.execute(table.insert(), [dict(row) for row in part])
        finally:
            reading.execute(text("ROLLBACK"))
