"""Writes to the store until it is killed or the disk is full, and prints each write once it is acknowledged.

Usage: crashing_writer.py KILLS VERSION VERSION
"""

import gc
import os
import random
import signal
import sys
import time
from functools import partial

from tests.builders import case, task
from workbench import HostFailure, Workbench


def write_for_ever(versions, started=lambda: None):
    with Workbench.open() as bench:
        bench.show("probe")
        started()
        while True:
            frozen = bench.prepare(task(case(os.urandom(2000).hex()), name="filler")).task
            os.write(1, f"task {frozen}\n".encode())
            active = bench.show("probe").version
            bench.activate(versions[active == versions[0]], active)
            os.write(1, b"swap\n")


if __name__ == "__main__":
    kills, *versions = sys.argv[1:]
    chance = random.Random(0)
    with Workbench.open() as warm:  # so that a writer spends its short life writing, and not importing
        warm.prepare(task(name="filler"))
    gc.freeze()
    for _ in range(int(kills)):
        reading, ready = os.pipe()
        if not (writer := os.fork()):
            write_for_ever(versions, partial(os.write, ready, b"!"))
        os.close(ready)
        os.read(reading, 1)
        time.sleep(chance.uniform(0, 0.03))
        os.kill(writer, signal.SIGKILL)
        assert os.waitpid(writer, 0)[1] == signal.SIGKILL
        os.close(reading)
    try:
        if not int(kills):
            write_for_ever(versions)
    except HostFailure as failure:
        sys.exit(failure.code)
