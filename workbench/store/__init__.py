"""Where the store is, and opening it at the current schema."""

import os
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from workbench.database import Database
from workbench.errors import Refusal
from workbench.store.tables import metadata

REVISION = "0002"  # the latest migration, stated here so that an up-to-date store opens without importing Alembic
MIGRATIONS = Path(__file__).with_name("migrations")
_stamp = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def store_location() -> str:
    if named := os.environ.get("WORKBENCH_STORE"):
        return named
    from platformdirs import user_data_path

    return str(user_data_path("routine-workbench") / "store.db")


def open_store(location: str | Path) -> Database:
    """Open the store, and create or migrate it as needed.

    Raises Refusal for a database that this release does not know, and leaves it as it is.
    """
    database = Database(location)
    try:
        with database.read() as connection:
            current = _revision(connection, database.name) == REVISION
        if not current:
            with database.upgrade() as connection:
                if _revision(connection, database.name) is None:
                    metadata.create_all(connection, checkfirst=False)
                    _stamp.create(connection)
                    connection.execute(_stamp.insert().values(version_num=REVISION))
                else:
                    migrate(connection)
    except BaseException:
        database.close()
        raise
    return database


def _revision(connection: Connection, name: str) -> str | None:
    """The revision of the schema, or None for an empty database. Raises Refusal for an unknown one."""
    if not (tables := inspect(connection).get_table_names()):
        return None
    found: str | None = connection.scalar(select(_stamp)) if _stamp.name in tables else None
    if found != REVISION and found not in {file.stem.partition("_")[0] for file in MIGRATIONS.glob("versions/*.py")}:
        cause = f"was written by a newer release (schema {found})" if found else "is a database, but not a store"
        raise Refusal(
            "unknown_format", f"{name} {cause}. Upgrade routine-workbench, or set WORKBENCH_STORE to another place."
        )
    return found


def migrate(connection: Connection) -> None:
    """Bring the schema up to date, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    if not connection.in_transaction():  # otherwise Alembic would commit by itself
        connection.begin()
    command.upgrade(config, "head")
