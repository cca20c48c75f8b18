"""A store of release 0.1.0 is migrated whole, on SQLite and on PostgreSQL."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, select

from workbench import Workbench
from workbench.database import Database
from workbench.store import MIGRATIONS, REVISION, tables


def rows_of(connection, schema):
    return {
        table.name: [dict(row) for row in connection.execute(select(table).order_by(*table.primary_key)).mappings()]
        for table in schema.sorted_tables
        if table.name != "alembic_version"
    }


@pytest.fixture
def old_store(each_store, project):
    """Fills WORKBENCH_STORE with the sample of the release, at the schema of the release."""
    shutil.unpack_archive(Path(__file__).parents[1] / "release/0.1.0.tar.xz", project, filter="data")
    schema = MetaData()
    with closing(Database("store.db")) as sample, sample.read() as connection:
        schema.reflect(connection)
        rows = rows_of(connection, schema)
    with closing(Database(os.environ["WORKBENCH_STORE"])) as database:
        with database.write() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS))
            connection.begin()
            command.upgrade(config, "0001")
            for name, kept in rows.items():
                for row in kept:  # the database numbers the events, so that it can go on from there
                    values = {key: value for key, value in row.items() if (name, key) != ("events", "id")}
                    connection.execute(schema.tables[name].insert(), values)
        yield database, schema


def test_the_migration_keeps_every_row_and_gives_the_current_schema(old_store, pool):
    database, schema = old_store
    with database.read() as connection:
        before = rows_of(connection, schema)
    assert len(before["events"]) > 5
    with Workbench.open(pool=pool) as bench:
        with bench.store.read() as connection:
            context = MigrationContext.configure(connection)
            assert (context.get_current_revision(), compare_metadata(context, tables.metadata)) == (REVISION, [])
            assert rows_of(connection, schema) == before
        bench.move("/srv/sample")
        assert bench.run("count", {"path": "words.txt"}).outcome.output == 3
