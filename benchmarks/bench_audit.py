"""Auditing a routine of 100 lines with 20 cases."""

import random
from collections.abc import Iterator
from itertools import count
from typing import Any

from figures import Figure, in_turn
from peers import SOURCES

from workbench import Workbench


def fields(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [name for name in properties if name != "coupon"]}


TEXT, COUNT = {"type": "string"}, {"type": "integer", "minimum": 0, "maximum": 10_000}
LINE = fields(sku=TEXT, quantity=COUNT, cents=COUNT, kind={"enum": ["book", "food", "tool"]})
ORDER = fields(
    lines={"type": "array", "items": LINE}, country=TEXT, coupon=TEXT, member={"type": "boolean"}, days=COUNT
)


def order(chance: random.Random) -> dict[str, Any]:
    pick = chance.choice
    lines = [
        {"sku": pick("abcAB"), "quantity": pick(range(60)), "cents": pick(range(900)), "kind": pick(["food", "tool"])}
        for _ in range(pick(range(6)))
    ]
    terms = {"country": pick(["DE", "FR"]), "coupon": pick(["", "save10", "OFF5"]), "member": pick([True, False])}
    return {"lines": lines, "days": pick(range(9)), **terms}


def passing_version(bench: Workbench, cases: int) -> str:
    """Submit a version that passes, because its cases expect the routine's own outputs."""
    contract = {"name": "invoice", "description": "", "input_schema": ORDER, "output_schema": {"type": "object"}}
    source, chance = (SOURCES / "invoice.ts").read_text(), random.Random(0)
    drafts = [{"name": str(number), "input": order(chance), "expected": {"output": {}}} for number in range(cases)]
    first = bench.evaluate(
        bench.submit(bench.prepare({"contract": contract, "cases": drafts}).task, source=source).version
    )
    frozen = [
        draft | {"expected": {"output": getattr(case.outcome, "output", None)}}
        for draft, case in zip(drafts, first.cases, strict=True)
    ]
    return bench.submit(bench.prepare({"contract": contract, "cases": frozen}).task, source=source).version


def measure() -> Iterator[Figure]:
    seeds = count()
    with Workbench.open("store.db", ".") as bench:
        small, large = passing_version(bench, 20), passing_version(bench, 200)
        mutants = bench.audit(small).mutants.total
        taken, larger = in_turn(
            lambda: bench.audit(small, seed=next(seeds)),
            lambda: bench.audit(large, seed=next(seeds), inputs=20_000),
            rounds=3,
        )
    yield Figure(f"Audit: 20 cases, {mutants} mutants, 2,000 inputs", taken, "the limit", 5, within=1)
    yield Figure("Ten times the cases and inputs", larger, "the row above", taken, within=10)
