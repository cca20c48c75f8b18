"""Opening SQLite or PostgreSQL so that writers take turns and an acknowledged write is kept."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, ClauseElement, Connection, NullPool, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, NoSuchModuleError

from workbench.errors import HostFailure, Refusal, missing_extra

BUSY_SECONDS = 60
WRITER_LOCK = 0x726F7574


def database_url(location: str | Path) -> URL:
    if "://" not in str(location):
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    with suppress(ArgumentError, ValueError):
        url = make_url(str(location))
        if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            return url.set(drivername="postgresql+psycopg")
        if url.drivername == "sqlite" and url.database and url.database != ":memory:":
            return database_url(url.database)
    raise Refusal("invalid_input", "The database's location is not understood. Name a file or a postgresql:// URL.")


class Database:
    """Safe to share between threads. Use `read` or `write` for each unit of work."""

    def __init__(self, location: str | Path) -> None:
        url = database_url(location)
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        self.name = str(self.file or url)  # a URL prints without its password
        options = {"timeout": BUSY_SECONDS, "check_same_thread": False} if self.file else {}
        try:
            # Transactions are begun by hand, and idle connections are kept here: a checkout costs more than a query.
            self.engine = create_engine(url, isolation_level="AUTOCOMMIT", poolclass=NullPool, connect_args=options)
        except (ModuleNotFoundError, NoSuchModuleError):
            raise missing_extra("PostgreSQL", "postgres") from None
        if self.file:
            self._create_privately(self.file)
            event.listen(self.engine, "connect", _set_up_sqlite)
        self._idle: list[Connection] = []
        self._process = os.getpid()

    def _create_privately(self, file: Path) -> None:
        try:
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                file.touch(0o600, exist_ok=False)
        except OSError as error:
            raise self._failure(error) from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Each statement sees the latest commit."""
        if self._process != os.getpid():  # a connection must not cross a fork
            self._inherited, self._idle, self._process = self._idle, [], os.getpid()
        connection = None
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self.engine.connect()
            yield connection
        except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            if connection:
                connection.invalidate()
            raise self._failure(getattr(error, "orig", error)) from error
        finally:
            if connection and not connection.invalidated:
                self._idle.append(connection)

    @contextmanager
    def write(self, durable: bool = True) -> Iterator[Connection]:
        """One transaction, and the only writer. Unless `durable`, a commit survives a crash but not a power cut."""
        with self.read() as connection:
            driver: Any = connection.connection.driver_connection
            try:
                if self.file:
                    if "durable" not in connection.info:  # only now, so that a refused database stays untouched
                        _use_wal(driver)
                    if connection.info.get("durable") != durable:
                        driver.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
                        connection.info["durable"] = durable
                    driver.execute("BEGIN IMMEDIATE")
                else:
                    quick = "" if durable else "SET LOCAL synchronous_commit=off;"
                    driver.execute(f"BEGIN; {quick} SELECT pg_advisory_xact_lock({WRITER_LOCK})", prepare=False)
                yield connection
                driver.commit()
            except BaseException:
                if not connection.invalidated:
                    driver.rollback()
                raise

    def _failure(self, error: Exception) -> HostFailure:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return HostFailure("corrupt", f"{self.name} is damaged, or is not a database: {error}. Restore a backup.")
        advice = "Check its location, its permissions and the free space, then try again."
        return HostFailure("store_failed", f"The database {self.name} failed: {str(error).strip()}. {advice}")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


class Statement:
    """A statement for a hot path, compiled once and run on the driver: a fifth of the cost of Connection.execute.

    Values are not converted, so SQLite gives a Boolean as 0 or 1. Expanding parameters (IN lists) do not work.
    """

    def __init__(self, clause: ClauseElement) -> None:
        self._clause = clause
        self._compiled: dict[str, tuple[str, dict[str, Any]]] = {}

    def _for(self, connection: Connection) -> tuple[Any, str, dict[str, Any]]:
        dialect = connection.dialect
        if dialect.name not in self._compiled:
            named = type(dialect)(paramstyle="named" if dialect.name == "sqlite" else "pyformat")  # type: ignore[call-arg]
            compiled = self._clause.compile(dialect=named)
            constants = {name: value for name, value in compiled.params.items() if value is not None}
            self._compiled[dialect.name] = str(compiled), constants
        return connection.connection.driver_connection, *self._compiled[dialect.name]

    def rows(self, connection: Connection, values: dict[str, Any]) -> list[Any]:
        driver, sql, constants = self._for(connection)
        cursor = driver.execute(sql, constants | values)
        return cursor.fetchall() if cursor.description else []

    def for_each(self, connection: Connection, rows: Iterable[dict[str, Any]]) -> None:
        driver, sql, constants = self._for(connection)
        driver.cursor().executemany(sql, [constants | values for values in rows])


def put(connection: Connection, table: Table, **row: Any) -> None:
    """Insert a row, in place of any with its primary key."""
    remove(connection, table, **{column.name: row[column.name] for column in table.primary_key})
    connection.execute(table.insert(), row)


def remove(connection: Connection, table: Table, **key: Any) -> int:
    return connection.execute(table.delete().filter_by(**key)).rowcount


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys=ON")


def _use_wal(connection: sqlite3.Connection) -> None:
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            # Changing the journal mode does not wait for a lock, as other statements do.
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
