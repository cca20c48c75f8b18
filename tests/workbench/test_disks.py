"""A full disk, a read-only disk, and what a killed command leaves on one."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.builders import folder, live, refused, task
from tests.workbench.disks import fill, make_read_only, small_disk
from workbench import Workbench


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk", 16) as mounted:
        yield mounted


@pytest.fixture
def cramped(disk, pool):
    with Workbench.open(disk / "store.db", pool=pool) as opened:
        live(opened, "return 'receipt'")
        yield opened


@pytest.mark.parametrize(("room", "words", "kept"), [(200_000, "without its trace", 1), (0, "not in the history", 0)])
def test_a_run_gives_its_output_on_a_full_disk(cramped, disk, room, words, kept):
    fill(disk, room)
    result = cramped.run("probe", "x" * 500_000)
    assert (result.outcome.output, words in result.note, "try again" in result.note) == ("receipt", True, False)
    assert len(cramped.history("probe").runs) == kept
    [grouped] = cramped.run_each("probe", ["x" * 500_000])
    assert (grouped.outcome.output, words in grouped.note) == ("receipt", True)


@pytest.mark.parametrize("still_open", [False, True])
def test_prune_frees_a_disk_that_traces_have_filled(cramped, disk, pool, still_open):
    live(cramped, "return 0", name="other")
    spared = cramped.run("other", "y" * 3_000_000).run  # too much to copy, so the file must shrink in place
    while not cramped.run("probe", "marker" * 100_000).note:
        pass
    if not still_open:
        cramped.store.close()
    fill(disk)
    with Workbench.open(disk / "store.db", pool=pool) as bench:
        pruned = bench.prune("probe")
        assert (pruned.pruned > 5, pruned.note, shutil.disk_usage(disk).free > 5_000_000) == (True, None, True)
        assert b"marker" not in b"".join(file.read_bytes() for file in disk.glob("store.db*"))
        assert bench.replay(spared).same
        assert (bench.run("probe", 1).note, bench.verify().checked) == (None, 6)


def test_prune_says_when_a_store_of_the_first_release_cannot_shrink(cramped, disk):
    live(cramped, "return 0", name="other")
    for name in "probe", "other":
        cramped.run(name, "x" * 2_000_000)
    cramped.store.close()
    with closing(sqlite3.connect(disk / "store.db")) as plain:
        plain.executescript("PRAGMA auto_vacuum=NONE; VACUUM")
    fill(disk)
    assert "no room to shrink" in cramped.prune("probe").note
    (disk / "filler").unlink()
    assert cramped.prune("probe").note is None
    assert (disk / "store.db").stat().st_size < 3_000_000


@pytest.mark.parametrize("room", [20_000, 1_500_000])
def test_a_backup_that_does_not_fit_blames_its_target_and_leaves_nothing(each_store, bench, disk, room):
    live(bench, "return 0")
    bench.run("probe", "x" * (1_000_000 if each_store == "postgresql" else 2_000_000))
    fill(disk, room)
    with refused("invalid_input", "copy.db cannot be written: No space"):
        bench.backup(disk / "copy.db")
    assert [file.name for file in disk.iterdir()] == ["filler"]


@pytest.mark.parametrize("files", [[], ["", "-wal", "-shm"], ["", "-wal"]], ids=["backup", "snapshot", "only the log"])
def test_a_store_on_a_read_only_disk_can_be_read_and_runs_nothing(bench, disk, pool, files):
    paid = []
    source = "export default (x, host) => x && host.call('bank.pay')"
    version = bench.push(folder(source, task(capabilities=["bank.pay"]))).version
    run = bench.run("probe").run
    for suffix in files:
        shutil.copy(f"{bench.location}{suffix}", disk / f"copy.db{suffix}")
    if not files:
        bench.backup(disk / "copy.db")
    make_read_only(disk)
    with Workbench.open(disk / "copy.db", pool=pool, capabilities={"bank.pay": paid.append}) as copy:
        assert (copy.verify().checked, copy.show("probe").version) == (3, version)
        assert (copy.replay(run).same, copy.test("probe").passed) == (True, True)
        assert copy.export("out.json").routines == ["probe"]
        assert "routine.ts" in copy.pull("probe", "pulled").files
        copy.backup("again.db")
        for change in lambda: copy.run("probe", 1), lambda: copy.pause("probe"), copy.prune:
            with refused("store_failed", "read-only"):
                change()
    with Workbench.open("again.db", pool=pool) as restored:
        assert (restored.run("probe").version, paid) == (version, [])


WRITER = """
import sys
from pathlib import Path
from workbench.base.atomic_files import saving

with saving(Path(sys.argv[1])) as draft:
    draft.write_text("private")
    print(flush=True)
    sys.stdin.read()
"""


def test_a_killed_save_leaves_nothing_readable_and_the_next_one_clears_it_away():
    def start(name):
        writer = subprocess.Popen([sys.executable, "-c", WRITER, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        writer.stdout.readline()
        return writer

    Path("kept").write_text("old")
    with start("slow"):
        with start("kept") as killed:
            killed.kill()
        assert [left.stat().st_mode & 0o777 for left in Path().glob(".*")] == [0o700, 0o700]
        start("next").communicate()
    assert {file.name: file.read_text() for file in Path().iterdir()} == {
        "kept": "old",
        "slow": "private",
        "next": "private",
    }
