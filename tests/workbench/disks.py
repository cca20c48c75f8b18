"""A real file system that is small enough to fill."""

import shutil
import subprocess
from contextlib import contextmanager, suppress

import pytest


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    line = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(line, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, leave=0):
    with suppress(OSError), (disk / "filler").open("ab") as file:
        file.write(b"x" * (shutil.disk_usage(disk).free - leave))


def make_read_only(disk):
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
