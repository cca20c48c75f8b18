"""A batch on two cores and on one, and the parent's memory as it grows. GYM_BENCH_MEMBERS sets the larger size."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import psutil
from figures import Figure, in_turn
from interfaces import BIN

MEMBERS = 200


def _batch(members: int, cores: int) -> float:
    """Returns the most megabytes that the command's own process held."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    line = [str(BIN / "gym"), "batch", "--seeds", str(members), "--concurrency", str(cores)]
    peak = 0
    with subprocess.Popen(
        line,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as command:
        parent = psutil.Process(command.pid)
        while command.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, parent.memory_info().rss)
            time.sleep(0.05)
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, line)
    return peak / 2**20


def measure() -> Iterator[Figure]:
    two, one = in_turn(*(partial(_batch, MEMBERS, cores) for cores in (2, 1)), rounds=3)
    work = f"{MEMBERS} scripted `resident-model` members on two cores"
    yield Figure(work, two, "12 a second", MEMBERS / 12, faster=1)
    yield Figure(work, two, "On one core", one, faster=1.6)
    if many := int(os.environ.get("GYM_BENCH_MEMBERS", "2000")):
        small, large = _batch(MEMBERS, 2), _batch(many, 2)
        yield Figure(f"The parent's memory at {many:,} members", large, f"At {MEMBERS}", small, within=1.1, unit="MB")
