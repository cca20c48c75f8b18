"""Evaluating and running through the Python API, with every protection on and the records stored."""

import statistics
from collections.abc import Iterator
from typing import Any

from figures import Figure, in_turn
from peers import SOURCES, new_miniracer, new_quickjs
from py_mini_racer import MiniRacer

from workbench import Workbench

WORDS = (SOURCES / "words.ts").read_text()
QUICKJS, MINIRACER = "a new quickjs-ng context each", "a new MiniRacer each"


def word_cases(count: int, calls: int) -> list[dict[str, Any]]:
    paths = [f"notes/{number}.txt" for number in range(calls)]
    return [
        {
            "name": f"case {number}",
            "input": {"title": f"report number {number}", "paths": paths},
            "calls": [
                {"name": "files.read", "input": {"root": "data", "path": path}, "result": {"text": f"a b {number}"}}
                for path in paths
            ],
            "expected": {"output": {"title": f"REPORT NUMBER {number}", "words": 3 + 3 * calls}},
        }
        for number in range(count)
    ]


def prepare(bench: Workbench, name: str, cases: list[dict[str, Any]]) -> str:
    capabilities = ["files.read"] if cases[0].get("calls") else []
    schemas = {"input_schema": {"type": ["object", "integer"]}, "output_schema": {"type": ["object", "integer"]}}
    contract = {"name": name, "description": "", "capabilities": capabilities, **schemas}
    return bench.prepare({"contract": contract, "cases": cases}).task


def activate(bench: Workbench, name: str, source: str, cases: list[dict[str, Any]]) -> str:
    """Returns the JavaScript, for a peer to run."""
    version = bench.submit(prepare(bench, name, cases), source=source).version
    assert bench.evaluate(version).passed
    bench.activate(version, bench.show(name).version)
    return bench.admit(name).program.javascript


def evaluating(bench: Workbench, calls: int, faster: float) -> Iterator[Figure]:
    cases = word_cases(1000, calls)
    javascript = activate(bench, f"words-{calls}", WORDS, cases)
    # Each round evaluates a version that no worker has seen.
    task = prepare(bench, f"words-{calls}", cases)
    versions = [bench.submit(task, source=f"{WORDS}// {number}").version for number in range(12)]

    def evaluate() -> None:
        assert bench.evaluate(versions.pop()).passed

    ours, peer = in_turn(evaluate, lambda: new_quickjs(javascript, cases), rounds=11, each=len(cases))
    [racer] = in_turn(lambda: new_miniracer(javascript, cases[:50]), rounds=3, each=50)
    yield Figure(f"Evaluate 1,000 cases of {calls} calls, a case", ours, QUICKJS, peer, faster=faster)
    yield Figure("The same", ours, MINIRACER, racer)


def running(bench: Workbench) -> Iterator[Figure]:
    cases = word_cases(10_000, 0)
    inputs = [case["input"] for case in cases]
    javascript = activate(bench, "words", WORDS, cases[:1])

    def check(results: Any) -> None:
        assert all(
            result.outcome.output == case["expected"]["output"] for result, case in zip(results, cases, strict=False)
        )

    ours, peer = in_turn(
        lambda: check(bench.run_each("words", inputs)),
        lambda: new_quickjs(javascript, cases),
        rounds=3,
        each=len(cases),
    )
    yield Figure("`run_each` on 10,000 inputs, an input", ours, QUICKJS, peer, faster=2)
    ours, racer, peer = in_turn(
        lambda: check(bench.run("words", value) for value in inputs[:200]),
        lambda: new_miniracer(javascript, cases[:200]),
        lambda: new_quickjs(javascript, cases[:200]),
        each=200,
    )
    yield Figure("One warm live run, checked and recorded", ours, MINIRACER, racer, faster=3)
    yield Figure("The same", ours, QUICKJS, peer)


def computing(bench: Workbench) -> Figure:
    rows = 18_000
    source = (SOURCES / "heavy.ts").read_text()
    with MiniRacer() as racer:
        task = prepare(bench, "heavy", [{"name": "any", "input": 1, "expected": {"output": 0}}])
        first: Any = bench.evaluate(bench.submit(task, source=source).version).cases[0].outcome
        javascript = activate(
            bench, "heavy", source, [{"name": "one", "input": 1, "expected": {"output": first.output}}]
        )
        racer.eval(f"var main = (() => {{{javascript}}})()")
        expected = racer.eval(f"main({rows})")

        def run() -> None:
            assert getattr(bench.run("heavy", rows).outcome, "output", None) == expected

        ours, bare = in_turn(run, lambda: racer.eval(f"main({rows})"), rounds=15)
    return Figure("Parse 1 MB, match and sort", ours, "unprotected V8, warm", bare, within=1.3)


def measure() -> Iterator[Figure]:
    with Workbench.open("store.db", ".") as bench:
        beside_peer = []
        for calls, faster in (0, 2), (3, 2), (10, 1.5):
            figures = list(evaluating(bench, calls, faster))
            beside_peer.append(figures[0])
            yield from figures
        ours, peer = (
            statistics.geometric_mean(side) for side in zip(*((f.ours, f.theirs) for f in beside_peer), strict=True)
        )
        yield Figure("Geometric mean of the three", ours, QUICKJS, peer, faster=3)
        yield from running(bench)
        yield computing(bench)
