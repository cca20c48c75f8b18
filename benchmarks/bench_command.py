"""Whole commands, from start to exit, beside what Python and the libraries alone cost."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench_sandbox import WORDS, activate, word_cases
from figures import Figure, in_turn

from workbench import Workbench

LIBRARIES = """
import jsonschema_rs, msgspec, platformdirs, py_mini_racer, sqlalchemy.dialects.sqlite, typer
from pydantic import TypeAdapter  # typer reads its options with it
"""


def started(name: str, *arguments: str) -> Callable[[], object]:
    env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    env["WORKBENCH_STORE"] = str(Path("store.db").resolve())
    line = [str(Path(sys.executable).with_name(name)), *arguments]
    return partial(subprocess.run, line, env=env, check=True, stdout=subprocess.DEVNULL)


def measure() -> Iterator[Figure]:
    with Workbench.open("store.db", ".") as bench:
        activate(bench, "words", WORDS, word_cases(20, 0))
    for name in "workbench", "gym":
        [taken] = in_turn(started(name, "--help"))
        yield Figure(f"`{name} --help`", taken, "the allowance", 0.2, within=1)
    lines = [["run", "words", "--input", '{"title": "a b", "paths": []}'], ["search", "words"], ["history", "words"]]
    floor, *times = in_turn(started("python", "-c", LIBRARIES), *(started("workbench", *line) for line in lines))
    for line, taken in zip(lines, times, strict=True):
        yield Figure(f"`workbench {line[0]}`", taken, "importing its libraries", floor, within=1.5)
