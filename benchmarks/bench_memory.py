"""A worker's size over many runs and versions."""

from collections.abc import Iterator

import psutil
from bench_sandbox import WORDS, activate, word_cases
from figures import Figure

from workbench import Workbench


def measure() -> Iterator[Figure]:
    cases = word_cases(200, 0)
    peaks = []
    with Workbench.open("store.db", ".") as bench:
        for number in range(500):
            activate(bench, "many", f"{WORDS}// {number}", cases[:1])
            for case in cases:
                bench.run("many", case["input"])
            peaks.append(max(worker.memory_info().rss for worker in psutil.Process().children()) / 2**20)
    yield Figure("Largest worker over 100,000 runs of 500 versions", max(peaks), "the limit", 250, within=1, unit="MB")
    yield Figure(
        "Over the last 100 versions",
        max(peaks[-100:]),
        "versions 101 to 200",
        max(peaks[100:200]),
        within=1.05,
        unit="MB",
    )
