"""Each operation on an input, and on one ten and a hundred times larger. None may grow faster than its work."""

import json
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import yaml
from bench_sandbox import WORDS, word_cases
from figures import Figure, in_turn

from workbench import Workbench

SIZES = 100, 1000, 10_000
NOISE = 1.5


def operations(bench: Workbench, size: int) -> dict[str, Callable[[], object]]:
    name, fresh = f"words-{size}", count()
    contract = {
        "name": name,
        "description": "",
        "input_schema": {},
        "output_schema": {},
        "capabilities": ["files.read"],
    }
    task = {"contract": contract, "cases": word_cases(size, 2)}
    as_json, as_yaml, exported = (Path(f"{name}.{suffix}") for suffix in ("json", "yaml", "export"))
    as_json.write_text(json.dumps(task))
    as_yaml.write_text(yaml.dump(task, Dumper=yaml.CSafeDumper))
    frozen = bench.prepare(as_json).task
    versions = [bench.submit(frozen, source=f"{WORDS}// {number}").version for number in range(5)]
    bench.evaluate(active := versions.pop())
    bench.activate(active)
    for _ in range(size // 2):
        bench.pause(name)
        bench.resume(name)
    source = WORDS + "".join(f"export const f{number} = (x: number) => x + {number};\n" for number in range(size))
    value = {"title": "w" * 100 * size, "paths": []}
    return {
        "`prepare`, JSON, cases": lambda: bench.prepare(as_json),
        "`prepare`, YAML, cases": lambda: bench.prepare(as_yaml),
        "`submit`, lines": lambda: bench.submit(frozen, source=f"{source}// {next(fresh)}"),
        "`evaluate`, cases": lambda: bench.evaluate(versions.pop()),
        "20 runs, 100-byte parts of an input": lambda: [bench.run(name, value) for _ in range(20)],
        "`history`, events": lambda: bench.history(name),
        "`export`, cases": lambda: bench.export(exported, name, force=True),
    }


def measure() -> Iterator[Figure]:
    with Workbench.open("store.db", ".") as bench:
        work = [operations(bench, size) for size in SIZES]
        for label in work[0]:
            small, middle, large = in_turn(*(sized[label] for sized in work), rounds=3)
            yield Figure(f"{label}: 1,000", middle, "100", small, within=10 * NOISE)
            yield Figure(f"{label}: 10,000", large, "1,000", middle, within=10 * NOISE)
