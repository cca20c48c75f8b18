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
from msgspec.structs import replace
from sqlalchemy import MetaData, select

from workbench import Workbench
from workbench.database import Database
from workbench.routines import records
from workbench.routines.version import Version
from workbench.store import MIGRATIONS, REVISION, tables

SAMPLES = Path(__file__).parents[1] / "release/0.1.0.tar.xz"


def rows_of(connection, schema):
    return {
        table.name: [dict(row) for row in connection.execute(select(table).order_by(*table.primary_key)).mappings()]
        for table in schema.sorted_tables
        if table.name != "alembic_version"
    }


@pytest.fixture
def old_store(each_store, project):
    """Fills WORKBENCH_STORE with the sample of the release, at the schema of the release."""
    shutil.unpack_archive(SAMPLES, project, filter="data")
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


def test_a_version_that_the_release_stored_is_marked_unless_its_source_is_proved(old_store, pool):
    database, _ = old_store
    with database.write() as connection:  # as an import left a version whose name was taken: without an event
        held = connection.execute(select(tables.holdings).filter_by(name="idle", kind="version")).mappings().one()
        honest = records.load_version(connection, held["id"])
        forged = Version.of(replace(honest.code, javascript="return () => 999;\n"))
        connection.execute(tables.versions.insert(), {"id": forged.id, "body": forged.body})
        connection.execute(tables.holdings.insert(), {**held, "id": forged.id})
    for _ in range(2):  # when it is checked, and afterwards
        with Workbench.open(pool=pool) as bench:
            if not bench.existing_project():
                bench.move("/srv/sample")
            assert "was not compiled from that source" in bench.inspect(forged.id).source_warning
            assert [bench.show(name).source_warning for name in ("count", "idle")] == [None, None]


def test_a_version_that_an_agent_activated_under_the_release_is_limited(old_store, pool):
    database, _ = old_store
    with database.write() as connection:
        event = connection.scalar(select(tables.routines.c.activation).filter_by(name="count"))
        connection.execute(tables.events.update().filter_by(id=event), {"actor": "agent"})
    with Workbench.open(pool=pool) as bench:
        bench.move("/srv/sample")
        assert bench.show("count").limited_to == ["files:data:read"]
        assert bench.run("count", {"path": "words.txt"}).outcome.output == 3


def test_the_sources_in_an_export_of_the_release_are_proved(bench, project):
    shutil.unpack_archive(SAMPLES, project, filter="data")
    assert [one.source_warning for one in bench.import_routines("export.json").routines] == [None, None]
