"""How often each bundled mind passes 100 seeds of each scenario family: half in training, and half held out."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from tempfile import TemporaryDirectory

from figures import Figure

from gym.episodes.plan import RunPlan
from gym.runner import play_plan
from workbench import Workbench
from workbench.routines.bundled import bundled_families

FAMILIES = list(bundled_families())
SEEDS = {"": range(50), "-held-out": range(50, 100)}
BASELINES = ["always-wait", "always-chatter", "at-random"]


class Share(Figure):
    def __str__(self) -> str:
        target = f"at most {self.within:.0%}{'' if self.met else ': MISSED'}"
        return (
            f"| {self.work} | {self.ours} | {self.beside} | {self.theirs} | {self.ours / self.theirs:.0%} | {target} |"
        )


async def passes(bench: Workbench, task: str, mind: str, seeds: range) -> int:
    plan = RunPlan.of(task, minds={"*": f"routine:{mind}"}).pinned_in(bench)
    passed = 0
    for seed in seeds:
        with TemporaryDirectory() as runs:
            result = await play_plan(bench.pool, replace(plan, seed=seed, runs=runs))
        # An error must not count as a baseline's failure.
        if result.problem or result.fidelity.mind_failures:
            raise RuntimeError(f"{task}, {mind}, seed {seed}: {result.problem or result.fidelity.mind_failures}")
        passed += result.verdict == "passed"
    return passed


def measure(families: Sequence[str] = FAMILIES) -> Iterator[Figure]:
    with Workbench.open("store.db") as bench:
        for family, (split, seeds) in product(families, SEEDS.items()):
            task = family + split
            [reference] = [one.name for one in bench.pin(task).routines.values() if one.contract.kind == "mind"]
            failed = len(seeds) - asyncio.run(passes(bench, task, reference, seeds))
            yield Share(f"`{task}`: `{reference}` fails", failed, "Seeds", len(seeds), within=0.1)
            for mind in BASELINES:
                passed = asyncio.run(passes(bench, task, mind, seeds))
                yield Share(f"`{task}`: `{mind}` passes", passed, "Seeds", len(seeds), within=0.5)
