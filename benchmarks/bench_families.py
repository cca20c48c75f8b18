"""How often each bundled mind passes each scenario family's tasks. GYM_TEST_SEEDS lowers the 100 seeds."""

import asyncio
import os
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from figures import Figure

from gym.playing import play_pinned
from gym.residents.casting import Casting
from resident.minds.specs import RoutineSpec
from workbench import Workbench
from workbench.routines.offers import bundled_routines

BASELINES = ["always-wait", "always-chatter", "at-random"]


class Share(Figure):
    def __str__(self) -> str:
        target = f"at most {self.within:.0%}{'' if self.met else ': MISSED'}"
        return (
            f"| {self.work} | {self.ours} | {self.beside} | {self.theirs} | {self.ours / self.theirs:.0%} | {target} |"
        )


async def passes(bench: Workbench, task: str, mind: str, seeds: int) -> int:
    pinned, casting, passed = bench.pin(task, mind), Casting(everyone=RoutineSpec(name=mind)), 0
    for seed in range(seeds):
        with TemporaryDirectory() as runs:
            result = await play_pinned(bench.pool, pinned, task, casting, seed, runs)
        # An error must not count as a baseline's failure.
        if result.problem or result.fidelity.mind_failures:
            raise RuntimeError(f"{task}, {mind}, seed {seed}: {result.problem or result.fidelity.mind_failures}")
        passed += result.verdict == "passed"
    return passed


def measure() -> Iterator[Figure]:
    seeds = int(os.environ.get("GYM_TEST_SEEDS", 100))
    held_out = [name for name in bundled_routines() if name.endswith("-held-out")]
    with Workbench.open("store.db") as bench:
        for task in sorted([*held_out, *(name.removesuffix("-held-out") for name in held_out)]):
            failed = seeds - asyncio.run(passes(bench, task, "competent", seeds))
            yield Share(f"`{task}`: `competent` fails", failed, "Seeds", seeds, within=0.1)
            for mind in BASELINES:
                passed = asyncio.run(passes(bench, task, mind, seeds))
                yield Share(f"`{task}`: `{mind}` passes", passed, "Seeds", seeds, within=0.5)
