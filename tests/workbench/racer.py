"""Runs `workbench activate` in a process for each rival, all at once: racer.py EXPECTED RIVAL..."""

import multiprocessing
import sys
from pathlib import Path

import workbench.api  # loaded before the fork, so that they really do start together
import workbench.interfaces.cli


def race(number, rival):
    sys.argv = ["workbench", "activate", rival, "--expect", expected, "--json"]
    with Path(f"reply-{number}.json").open("w") as sys.stdout:
        start.wait()
        workbench.interfaces.cli.main()


if __name__ == "__main__":
    _, expected, *rivals = sys.argv
    forking = multiprocessing.get_context("fork")
    start = forking.Barrier(len(rivals))
    for entry in enumerate(rivals):
        forking.Process(target=race, args=entry).start()
