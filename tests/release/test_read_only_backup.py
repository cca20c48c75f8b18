"""A store of release 0.1.0 is at an older revision, and cannot be migrated where it is read-only."""

import shutil
import tempfile
from pathlib import Path

from tests.builders import refused
from tests.workbench.disks import make_read_only, small_disk
from workbench import Workbench


def test_it_is_read_through_a_copy_that_takes_no_change_and_is_removed(tmp_path, pool, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("0.1.0.tar.xz"), "samples", filter="data")
    Path("temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("temporary").absolute()))
    with small_disk(tmp_path / "disk", 4) as disk:
        shutil.copy("samples/store.db", disk)
        make_read_only(disk)
        with Workbench.open(disk / "store.db", "/srv/sample", pool=pool) as old:
            assert old.verify().checked > 0
            assert "count" in old.export("out.json").routines
            with refused("store_failed", "read-only"):
                old.pause("count")
    assert list(Path("temporary").iterdir()) == []
