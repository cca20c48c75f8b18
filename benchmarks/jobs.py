"""Each operation of the workbench at some size, as each interface asks for it, with the work to compare it to."""

import hashlib
import json
import os
import random
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from bench_audit import passing_version
from bench_sandbox import WORDS, activate, word_cases
from bench_store import fill
from peers import new_quickjs

from workbench import Workbench
from workbench.routines.compiler import esbuild

ATTEMPTS = 20  # each attempt gets its own input, so that an operation never finds its work already done


class Job(NamedTuple):
    """Each callable takes the number of the attempt."""

    work: str
    beside: str
    floor: Callable[[], object]
    python: Callable[[int], object]
    command: Callable[[int], list[object]] | None
    request: Callable[[int], tuple[str, dict[str, Any]]] | None = None


def task_of(name: str, size: int) -> dict[str, Any]:
    contract = {"name": name, "description": "ATTEMPT", "input_schema": {}, "output_schema": {}}
    return {"contract": contract | {"capabilities": ["files.read"]}, "cases": word_cases(size, 2)}


def written(name: str, text: str) -> list[Path]:
    files = [Path(f"{attempt}-{name}") for attempt in range(ATTEMPTS)]
    for file in files:
        file.write_text(text.replace("ATTEMPT", file.name))
    return files


def preparing(bench: Workbench, size: int, kind: str) -> Job:
    task = task_of("prepared", size)
    as_json = kind == "JSON"
    files = written(f"task.{kind.lower()}", json.dumps(task) if as_json else yaml.dump(task, Dumper=yaml.CSafeDumper))
    parse: Callable[[bytes], Any] = json.loads if as_json else partial(yaml.load, Loader=yaml.CSafeLoader)

    def request(attempt: int) -> tuple[str, dict[str, Any]]:
        return "prepare", {"task": task | {"contract": task["contract"] | {"description": str(attempt)}}}

    return Job(
        f"`prepare`, {kind}, {size:,} cases",
        "parsing and hashing it",
        lambda: hashlib.sha256(json.dumps(parse(files[0].read_bytes()), sort_keys=True).encode()),
        lambda attempt: bench.prepare(files[attempt]),
        lambda attempt: ["prepare", files[attempt]],
        request if as_json else None,
    )


def submitting(bench: Workbench, size: int) -> Job:
    task = bench.prepare(task_of("submitted", 1)).task
    lines = "".join(f"export const f{number} = (x: number) => x + {number};\n" for number in range(size))
    files = written("routine.ts", f"{WORDS}{lines}// ATTEMPT")
    alone = [str(esbuild.esbuild()), str(files[0]), "--bundle", "--format=esm", "--sourcemap=inline"]
    return Job(
        f"`submit`, {size:,} lines",
        "esbuild alone",
        partial(subprocess.run, alone, check=True, capture_output=True),
        lambda attempt: bench.submit(task, files[attempt]),
        lambda attempt: ["submit", task, files[attempt]],
        lambda attempt: ("submit", {"task": task, "source": files[attempt].read_text()}),
    )


def evaluating(bench: Workbench, size: int) -> Job:
    task = task_of("evaluated", size)
    javascript, frozen = activate(bench, "evaluated", WORDS, task["cases"]), bench.prepare(task).task
    versions = [bench.submit(frozen, source=f"{WORDS}// {attempt}").version for attempt in range(ATTEMPTS)]
    return Job(
        f"`evaluate`, {size:,} cases",
        "quickjs-ng",
        partial(new_quickjs, javascript, task["cases"]),
        lambda attempt: bench.evaluate(versions[attempt]),
        lambda attempt: ["evaluate", versions[attempt]],
        lambda attempt: ("evaluate", {"version": versions[attempt]}),
    )


def running(bench: Workbench, size: int) -> Job:
    javascript, value = activate(bench, "words", WORDS, word_cases(1, 0)), {"title": "w" * 100 * size, "paths": []}
    asked = {"name": "words", "input": value, "expected_version": bench.show("words").version}
    Path("input.json").write_text(json.dumps(value))
    case = {"input": value, "expected": {"output": {"title": "W" * 100 * size, "words": 1}}}
    return Job(
        f"`run`, {size // 10:,} KB in and out",
        "quickjs-ng",
        partial(new_quickjs, javascript, [case]),
        lambda _: bench.run("words", value),
        lambda _: ["run", "words", "--input", "@input.json"],
        lambda _: ("run", asked),
    )


def searching(bench: Workbench, size: int) -> Job:
    fill(bench, size, 1)
    listed, index = bench.list().routines, sqlite3.connect(":memory:")
    index.execute("create virtual table routines using fts5(name, description)")
    index.executemany("insert into routines values (?, ?)", [(one.name, one.description) for one in listed])
    query = f"summarize the weekly {random.Random(size).choice(listed).description.split()[-1].strip('.')}"
    ranking = "select name from routines where routines match ? order by rank limit 5"
    return Job(
        f"`search`, {size:,} routines",
        "SQLite's FTS5",
        lambda: index.execute(ranking, [query.replace(" ", " OR ")]).fetchall(),
        lambda _: bench.search(query),
        lambda _: ["search", query],
        lambda _: ("search", {"query": query}),
    )


def recalling(bench: Workbench, size: int) -> Iterator[Job]:
    activate(bench, "paused", WORDS, word_cases(1, 0))
    for _ in range(size // 2):
        bench.pause("paused")
        bench.resume("paused")
    rows = sqlite3.connect("store.db")
    newest = "select * from events where project = ? and name = 'paused' order by id desc limit ?"
    yield Job(
        f"`history`, all {size:,} events",
        "selecting the rows",
        lambda: rows.execute(newest, [bench.project.id, -1]).fetchall(),
        lambda _: bench.history("paused"),
        lambda _: ["history", "paused"],
    )
    yield Job(
        f"`history`, a page of 50 of {size:,} events",
        "selecting the rows",
        lambda: rows.execute(newest, [bench.project.id, 50]).fetchall(),
        lambda _: bench.history("paused", latest=50),
        None,
        lambda _: ("history", {"name": "paused"}),
    )


def exporting(bench: Workbench, size: int) -> Job:
    activate(bench, "exported", WORDS, word_cases(size, 2))
    body = Path(bench.export("first.export", "exported").file).read_bytes()

    def write() -> None:
        with Path("copy.export").open("wb", 0) as file:
            file.write(body)
            os.fsync(file)

    return Job(
        f"`export`, {size:,} cases",
        "writing the bytes",
        write,
        lambda attempt: bench.export(f"{attempt}.export", "exported"),
        lambda attempt: ["export", f"{attempt}.export", "exported"],
    )


def auditing(bench: Workbench, size: int) -> Job:
    version = passing_version(bench, size // 10)
    bench.evaluate(version)
    bench.activate(version)
    routine, mutants = bench.admit("invoice"), bench.audit(version).mutants.total
    cases = routine.task.document()["cases"]
    return Job(
        f"`audit`, {size // 10:,} cases, {mutants} mutants and 2,000 inputs",
        "quickjs-ng on 2,000 inputs alone",
        partial(new_quickjs, routine.program.javascript, cases * (2000 // len(cases))),
        lambda attempt: bench.audit(version, seed=attempt),
        lambda attempt: ["audit", version, "--seed", attempt],
        lambda attempt: ("audit", {"routine": version, "seed": attempt}),
    )


def jobs(bench: Workbench, size: int) -> Iterator[Job]:
    for kind in "JSON", "YAML":
        yield preparing(bench, size, kind)
    yield from recalling(bench, size)
    for make in submitting, evaluating, running, exporting, auditing, searching:
        yield make(bench, size)
