"""The store loses nothing, on SQLite and on PostgreSQL."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

import sandboxes
from tests.builders import activated, case, folder, live, refused, task
from tests.workbench.disks import small_disk
from workbench import Workbench
from workbench.base.json_values import canonical, digest
from workbench.database import Database
from workbench.store import REVISION, migrate, open_store, tables

on_each_store = pytest.mark.usefixtures("each_store")


@on_each_store
def test_the_migrations_build_the_current_schema_whole_or_not_at_all():
    with closing(Database(os.environ["WORKBENCH_STORE"])) as database:
        with pytest.raises(ZeroDivisionError), database.write() as connection:
            migrate(connection) or 1 / 0
        with database.write() as connection:
            assert MigrationContext.configure(connection).get_current_revision() is None
            migrate(connection)
            context = MigrationContext.configure(connection)
            assert (context.get_current_revision(), compare_metadata(context, tables.metadata)) == (REVISION, [])
    with Workbench.open() as bench:
        assert bench.prepare(task()).task


@on_each_store
def test_many_can_create_a_store_at_once():
    together = threading.Barrier(6)

    def create(_):
        together.wait()
        with Workbench.open() as bench:
            return bench.init().id

    with ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(create, range(6)))) == 1


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("create table alembic_version (version_num); insert into alembic_version values ('9999')", "newer"),
        ("create table mine (a)", "not a store"),
    ],
)
def test_a_newer_store_or_another_database_is_refused_untouched(script, words):
    with closing(sqlite3.connect("other.db")) as other:
        other.executescript(script)
    before = Path("other.db").read_bytes()
    with refused("unknown_format", words):
        open_store("other.db")
    assert Path("other.db").read_bytes() == before


@on_each_store
def test_one_altered_byte_is_corrupt_never_runs_and_a_push_mends_it(bench, pool):
    routine = folder("export default () => null")
    bench.push(routine)

    @settings(max_examples=20)
    @given(st.sampled_from([tables.tasks, tables.versions, tables.evaluations]), st.integers(0), st.integers(1, 255))
    def alter(table, position, mask):
        with bench.store.write() as connection:
            body = bytearray(connection.scalar(select(table.c.body)))
            body[position % len(body)] ^= mask
            connection.execute(table.update(), {"body": bytes(body)})
        with Workbench.open(pool=pool) as fresh:
            for attempt in fresh.verify, lambda: fresh.run("probe"):
                with refused("corrupt") as caught:
                    attempt()
                assert caught.value.exit_status == 3
            assert fresh.push(routine).passed
            assert fresh.verify().checked == 3

    alter()
    assert bench.history("probe").runs == []


@on_each_store
def test_after_an_engine_upgrade_active_versions_are_evaluated_once(bench, pool, tmp_path):
    activated(bench, "export default () => null", task(name="steady"))
    activated(bench, "export default () => typeof Atomics.wait", task(case(output="undefined"), name="fragile"))
    # A real other engine: a copy of the sandbox whose prelude differs.
    shutil.copytree(Path(sandboxes.__file__).parent, tmp_path / "upgrade/sandboxes")
    lockdown = tmp_path / "upgrade/sandboxes/prelude/lockdown.js"
    lockdown.write_text(lockdown.read_text().replace("delete Atomics.wait;", ""))
    script = "from workbench import Workbench\nfor name in 'steady', 'steady', 'fragile':\n"
    script += (
        "  with Workbench.open() as bench: print(*[getattr(r, 'code', 'ran') for r in bench.run_each(name, [None])])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "upgrade")},
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["ran", "ran", "not_passing"], done.stderr
    assert bench.verify().checked == 2 + 2 + 4


@on_each_store
def test_export_and_import_move_routines_and_nothing_else(bench, tmp_path, pool):
    version = live(bench, "return host.call('files.list', {root: 'data', path: '.'})", capabilities=["files.list"])
    activated(bench, "export default () => 1e21", task(case(output=1e21), name="resting"))
    activated(bench, "export default () => null", task(name="taken"))
    bench.pause("resting")
    bench.grant_files("data", ".")
    bench.run("probe", "private marker")
    bench.export("out.json")
    assert "marker" not in Path("out.json").read_text()
    with refused("would_overwrite"):
        bench.export("out.json")
    Path("out.json").write_text(
        json.dumps(json.loads(Path("out.json").read_text()), indent=1), "utf-8-sig", newline="\r\n"
    )
    with Workbench.open(tmp_path / "other.db", pool=pool) as other:
        own = activated(other, "export default () => null // mine", task(name="taken"))
        assert [routine.state for routine in other.import_routines("out.json").routines] == [
            "active",
            "active",
            "stored",
        ]
        assert other.run("probe", 1, version).outcome.code == "denied"
        assert (other.show("resting").paused, other.show("taken").version) == (True, own)


def test_an_import_checks_hashes_and_evaluates_again(bench, tmp_path, pool):
    activated(bench, "export default () => null")
    bench.export("out.json")
    document = json.loads(Path("out.json").read_text())
    [entry] = document["routines"]
    entry["version"]["javascript"] = "return () => 1"
    with Workbench.open(tmp_path / "other.db", pool=pool) as other:
        other.init()
        for change, code in ({}, "invalid_input"), ({"routine_workbench_export": 2}, "unknown_format"):
            Path("out.json").write_text(json.dumps(document | change))
            with refused(code) as caught:
                other.import_routines("out.json")
            assert caught.value.exit_status == 2
        assert other.list().routines == []
        entry["version"]["engine"] = "another"  # so that its source cannot be proved wrong
        entry["version_id"] = digest(canonical(entry["version"]))
        Path("out.json").write_text(json.dumps(document))
        assert other.import_routines("out.json").routines[0].state == "failing"
        assert other.show("probe").version is None


@on_each_store
def test_a_backup_made_during_writes_is_a_whole_store(bench, pool):
    live(bench, "return input")
    run = bench.run("probe", 1).run
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(lambda: [bench.prepare(task(case(n), name="filler")) for n in range(100)])
        copies = [bench.backup(f"copy{n}.db").file for n in range(3)]
        writing.result()
    for file in copies:
        assert Path(file).stat().st_mode & 0o777 == 0o600
        with Workbench.open(file, pool=pool) as copy:
            assert copy.verify().checked >= 3
            assert copy.replay(run).same
            assert copy.run("probe", 2).outcome.output == 2


def check_nothing_is_lost(bench, kills, **options):
    versions = [live(bench, f"return {number}") for number in range(2)]
    line = [sys.executable, "-m", "tests.workbench.crashing_writer", str(kills), *versions]
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run(line, env=env, capture_output=True, text=True, timeout=200, **options)
    acknowledged = done.stdout.splitlines()
    frozen = {line.split()[1] for line in acknowledged if line != "swap"}
    with bench.store.read() as connection:
        assert set() < frozen <= set(connection.scalars(select(tables.holdings.c.id)))
    events = bench.history("probe").events
    assert 0 <= len(events) - 2 - acknowledged.count("swap") <= kills
    assert [event.replaced for event in events[1:]] == [event.version for event in events[:-1]]
    assert bench.show("probe").version == events[-1].version
    assert bench.verify().checked > len(frozen)
    return done


def test_killing_a_writer_loses_no_acknowledged_write(each_store, bench):
    assert check_nothing_is_lost(bench, 200 if each_store == "sqlite" else 40).returncode == 0


def test_a_file_that_cannot_grow_loses_no_acknowledged_write(bench):
    done = check_nothing_is_lost(bench, 0, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20,) * 2))
    assert done.stderr.strip() == "store_failed"


def test_a_full_disk_loses_no_acknowledged_write(tmp_path, monkeypatch, pool):
    with small_disk(tmp_path / "disk", 3) as disk:
        monkeypatch.setenv("WORKBENCH_STORE", str(disk / "store.db"))
        with Workbench.open(pool=pool) as bench:
            assert check_nothing_is_lost(bench, 0).stderr.strip() == "store_failed"
