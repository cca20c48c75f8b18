"""Whole commands, from start to exit, compared with starting Python and importing the libraries."""

from collections.abc import Iterator
from functools import partial

from bench_sandbox import WORDS, activate, word_cases
from figures import Figure, in_turn
from interfaces import WORKBENCH_LIBRARIES, command, importing

from workbench import Workbench


def measure() -> Iterator[Figure]:
    with Workbench.open("store.db", ".") as bench:
        activate(bench, "words", WORDS, word_cases(20, 0))
    for name in "workbench", "gym":
        [taken] = in_turn(partial(command, name, "--help"))
        yield Figure(f"`{name} --help`", taken, "the limit", 0.2, within=1)
    lines = [["run", "words", "--input", '{"title": "a b", "paths": []}'], ["search", "words"], ["history", "words"]]
    floor, *times = in_turn(importing(WORKBENCH_LIBRARIES), *(partial(command, "workbench", *line) for line in lines))
    for line, taken in zip(lines, times, strict=True):
        yield Figure(f"`workbench {line[0]}`", taken, "importing its libraries", floor, within=1.5)
