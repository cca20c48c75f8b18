"""Running the frozen cases on each mutant."""

import random
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import msgspec
from msgspec import Struct

from sandboxes.batch import Batch
from sandboxes.outcomes import Errored
from sandboxes.pool import CORES, Pool
from sandboxes.program import Program
from workbench.acceptance.audit.mutants import mutants
from workbench.acceptance.audit.syntax import LOOPS, Edit, Syntax
from workbench.acceptance.judging import case_jobs, judge_case, packed_cases
from workbench.routines.lost_workers import reporting_lost_workers
from workbench.routines.routine import Routine

MAX_MUTANTS = 2000
FIRST_CASES = 25
# Each loop counts its turns, so a mutant that never stops costs microseconds and not a worker.
FUEL = 'let __fuel = {}; const __burn = () => {{ if (--__fuel < 0) throw "out of fuel"; }}; '


class Survivor(Struct):
    file: str
    line: int
    change: str
    source: str


class Mutants(Struct):
    total: int
    killed: int
    survivors: list[Survivor]

    @property
    def score(self) -> float:
        return self.killed / self.total if self.total else 1.0


def hurried(routine: Routine, cpu_seconds: float) -> Program:
    """The routine's program, allowed only many times the CPU time that its cases took."""
    limits = routine.contract.limits
    cpu_ms = min(limits.cpu_ms, 100 + int(10_000 * cpu_seconds))
    return routine.program.apart(limits=msgspec.structs.replace(limits, cpu_ms=cpu_ms))


class _Trial:
    def __init__(self, pool: Pool, routine: Routine, syntax: Syntax) -> None:
        self._pool, self._routine, self._syntax = pool, routine, syntax
        self._cases = packed_cases(routine.task)
        self._jobs = case_jobs(routine, self._cases)
        self._program, self._cpu_seconds = routine.program, 0.0
        bodies = [node.child_by_field_name("body") for node in syntax.own_nodes(skip_prose=False) if node.type in LOOPS]
        self._burns = [
            Edit(at, at, text)
            for body in filter(None, bodies)
            for at, text in ((body.start_byte, b"{__burn();"), (body.end_byte, b"}"))
        ]
        # Ten times what the routine itself needs.
        for self._fuel in (10**power for power in range(3, 12)):
            if self.passes([]):
                break
        self._fuel *= 10
        self._program = hurried(routine, self._cpu_seconds)

    def passes(self, edits: Iterable[Edit]) -> bool:
        javascript = FUEL.format(self._fuel) + self._syntax.edited([*self._burns, *edits])
        program, start = self._program.apart(javascript=javascript), 0
        with reporting_lost_workers:
            while start < len(self._jobs):  # in growing parts, since most mutants die at once
                end = start * 4 + FIRST_CASES
                batch, failed = Batch(self._pool, program, self._jobs[start:end]), False
                for case, report in zip(self._cases[start:end], batch, strict=True):
                    if isinstance(report.outcome, Errored) and report.outcome.code in ("timeout", "memory"):
                        return False
                    failed = failed or not judge_case(self._routine, case, report).passed
                self._cpu_seconds = max(self._cpu_seconds, batch.cpu_seconds)
                if failed:
                    return False
                start = end
        return True


def mutate(pool: Pool, routine: Routine, syntax: Syntax, seed: int = 0) -> Mutants:
    """`routine` passes its cases. Of a very long one, a seeded sample of the mutants is tried."""
    trial, every = _Trial(pool, routine, syntax), mutants(syntax)
    chosen = [every[at] for at in sorted(random.Random(seed).sample(range(len(every)), min(len(every), MAX_MUTANTS)))]
    threads = ThreadPoolExecutor(CORES)
    try:
        survived = list(threads.map(lambda mutant: trial.passes([mutant.edit]), chosen))
    finally:
        threads.shutdown(cancel_futures=True)
    survivors = []
    for mutant in (mutant for mutant, alive in zip(chosen, survived, strict=True) if alive):
        file, line, source = syntax.locate(mutant.node)
        survivors.append(Survivor(file, line, mutant.change, source))
    return Mutants(len(chosen), len(chosen) - len(survivors), sorted(survivors, key=lambda one: (one.file, one.line)))
