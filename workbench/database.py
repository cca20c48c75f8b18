"""Opening SQLite or PostgreSQL so that writers take turns and an acknowledged write is kept."""

import errno
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, ClauseElement, Connection, NullPool, Table, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from workbench.base.atomic_files import scratch_folder
from workbench.base.postgres_location import names_postgres, parse_postgres
from workbench.errors import HostFailure, Refusal

BUSY_SECONDS = 60
WRITER_LOCK = 0x726F7574
INDEX_IN_MEMORY = "mode=ro&vfs=unix-none"  # in the exclusive locking mode, which takes no lock here


class DiskFull(HostFailure):
    """A database could not grow."""


def database_url(location: str | Path) -> URL:
    """The URL of a file or a PostgreSQL location. It holds no password, so it is safe to print."""
    if isinstance(location, str) and names_postgres(location):
        return parse_postgres(location).url
    if "://" not in str(location):
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    with suppress(ArgumentError, ValueError):
        url = make_url(str(location))
        if url.drivername == "sqlite" and url.database and url.database != ":memory:":
            return database_url(Path(url.database))
    raise Refusal("invalid_input", "The database's location is not understood. Name a file or a postgresql:// URL.")


def database_file(location: str | Path) -> Path | None:
    """The SQLite file at a location, or None for PostgreSQL."""
    url = database_url(location)
    return Path(url.database or "") if url.drivername == "sqlite" else None


class Database:
    """An open database, which threads may share. Use `read` or `write` for each unit of work."""

    def __init__(self, location: str | Path) -> None:
        url = database_url(location)
        self.file = database_file(location)
        self.name = str(self.file or url)
        self.read_only = False
        options: dict[str, Any]
        if self.file:
            self._create_privately(self.file)
            self.read_only = _is_read_only(self.file)
            self._uri = _read_only_uri(self.file) if self.read_only else self.file.as_uri()
            options = {"creator": self._connect_sqlite}
        else:
            options = {"connect_args": parse_postgres(str(location)).secrets}
        # We begin transactions and keep idle connections ourselves, because SQLAlchemy's pool costs more than a query.
        self.engine = create_engine(url, isolation_level="AUTOCOMMIT", poolclass=NullPool, **options)
        self._idle: list[Connection] = []
        self._copies = ExitStack()
        self._process = os.getpid()

    def _connect_sqlite(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._uri, uri=True, timeout=BUSY_SECONDS, check_same_thread=False)
        if self._uri.endswith(INDEX_IN_MEMORY):
            connection.execute("PRAGMA locking_mode=EXCLUSIVE")
        connection.execute("PRAGMA foreign_keys=ON")
        return connection

    def _create_privately(self, file: Path) -> None:
        try:
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                file.touch(0o600, exist_ok=False)
        except OSError as error:
            raise self._failure(error) from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection for reading, on which each statement sees the latest commit."""
        if self._process != os.getpid():  # a forked child must not use its parent's connections
            self._inherited, self._idle = self._idle, []  # still referenced, so that they are not closed either
            self._process = os.getpid()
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
        """A connection in a transaction, while no one else writes.

        Unless `durable`, the commit survives a crash but not a power cut.
        """
        self.check_writable()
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

    def check_writable(self) -> None:
        if self.read_only:
            advice = "To change it or run its routines, copy it to a place where you can write."
            raise HostFailure("store_failed", f"The database {self.name} is read-only. {advice}")

    @contextmanager
    def upgrade(self) -> Iterator[Connection]:
        """Like `write`, for a migration. If the file is read-only, a temporary copy is migrated and read instead."""
        read_only = self.read_only
        if read_only:
            self._move_to_copy()
        self.read_only = False
        try:
            with self.write() as connection:
                yield connection
        finally:
            self.read_only = read_only

    def _move_to_copy(self) -> None:
        temporary = Path(tempfile.gettempdir())
        try:
            copy = self._copies.enter_context(scratch_folder(temporary)) / "copy.db"
            self.copy_to(copy)
        except OSError as error:
            cause = f"{self.name} is read-only and of an earlier release, so it is read from a copy in {temporary}"
            raise HostFailure("store_failed", f"{cause}: {error.strerror}. Set TMPDIR to another folder.") from error
        self._close_idle()
        self._uri = copy.as_uri()

    def copy_to(self, file: Path) -> None:
        """Copy an SQLite database as it is at one moment. Raises OSError if `file` has no room for it."""
        with self.read() as connection:
            driver: Any = connection.connection.driver_connection
            try:
                with closing(sqlite3.connect(file)) as target:
                    driver.backup(target)
            except sqlite3.Error as error:
                if _lacks_space(error):
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
                raise

    def empty_log(self) -> None:
        """Move SQLite's write-ahead log into the file, and give its space back."""
        with self.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()

    def _failure(self, error: Exception) -> HostFailure:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return HostFailure("corrupt", f"{self.name} is damaged, or is not a database: {error}. Restore a backup.")
        if _lacks_space(error):
            advice = "Free some space. In a store, `workbench prune` erases the traces."
            return DiskFull("store_failed", f"The database {self.name} has no room: {str(error).strip()}. {advice}")
        advice = "Check its location, its permissions and the free space, then try again."
        return HostFailure("store_failed", f"The database {self.name} failed: {str(error).strip()}. {advice}")

    def close(self) -> None:
        self._close_idle()
        self._copies.close()

    def _close_idle(self) -> None:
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
        """Run the statement once, and return its rows."""
        driver, sql, constants = self._for(connection)
        cursor = driver.execute(sql, constants | values)
        return cursor.fetchall() if cursor.description else []

    def for_each(self, connection: Connection, rows: Iterable[dict[str, Any]]) -> None:
        """Run the statement once for each of `rows`."""
        driver, sql, constants = self._for(connection)
        driver.cursor().executemany(sql, [constants | values for values in rows])


def put(connection: Connection, table: Table, **row: Any) -> None:
    """Insert a row, in place of any with its primary key."""
    remove(connection, table, **{column.name: row[column.name] for column in table.primary_key})
    connection.execute(table.insert(), row)


def remove(connection: Connection, table: Table, **key: Any) -> int:
    """Delete the rows that match `key`, and return how many there were."""
    return connection.execute(table.delete().filter_by(**key)).rowcount


def _lacks_space(error: Exception) -> bool:
    # SQLite reports a quota or a limit on a file's size as a failed write.
    full = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_WRITE")
    return getattr(error, "sqlite_errorname", "") in full or getattr(error, "sqlstate", "") == "53100"


def _has_log(file: Path) -> bool:
    return Path(f"{file.resolve()}-wal").exists()


def _is_read_only(file: Path) -> bool:
    can_have_log = _has_log(file) or os.access(file.resolve().parent, os.W_OK)
    return not (can_have_log and os.access(file, os.W_OK))


def _read_only_uri(file: Path) -> str:
    """A URI that opens the file and creates nothing. By default, even a reader creates the log and its index."""
    if not _has_log(file):
        return f"{file.as_uri()}?immutable=1"
    if not Path(f"{file.resolve()}-shm").exists():
        return f"{file.as_uri()}?{INDEX_IN_MEMORY}"
    return f"{file.as_uri()}?mode=ro"


def _use_wal(connection: sqlite3.Connection) -> None:
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            if connection.execute("PRAGMA page_count").fetchone() == (0,):
                connection.execute("PRAGMA auto_vacuum=INCREMENTAL")  # so that it can shrink on a full disk
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            # Changing the journal mode does not wait for a lock, as other statements do.
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
