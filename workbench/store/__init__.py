"""Where the store is, and opening it at the current schema."""

import os
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from workbench.database import Database
from workbench.errors import Refusal
from workbench.store.tables import metadata

REVISION = "0001"
_stamp = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def store_location() -> str:
    if named := os.environ.get("WORKBENCH_STORE"):
        return named
    from platformdirs import user_data_path

    return str(user_data_path("routine-workbench") / "store.db")


def open_store(location: str | Path) -> Database:
    database = Database(location)
    try:
        with database.read() as connection:
            found = _revision(connection)
        if found != REVISION:
            with database.write() as connection:
                _bring_up_to_date(connection, database.name)
    except BaseException:
        database.close()
        raise
    return database


def _revision(connection: Connection) -> str | None:
    return connection.scalar(select(_stamp)) if inspect(connection).has_table(_stamp.name) else None


def _bring_up_to_date(connection: Connection, name: str) -> None:
    found = _revision(connection)
    if found is None and not inspect(connection).get_table_names():
        metadata.create_all(connection, checkfirst=False)
        _stamp.create(connection)
        connection.execute(_stamp.insert().values(version_num=REVISION))
    elif found != REVISION:
        advice = "Upgrade routine-workbench, or set WORKBENCH_STORE to another place."
        raise Refusal("unknown_format", f"{name} is not a store that this release knows. {advice}")
