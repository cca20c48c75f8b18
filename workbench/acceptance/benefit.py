"""Whether a candidate is measurably cheaper than its baseline."""

import math
import statistics
from collections.abc import Sequence

from msgspec import Struct

from sandboxes.batch import Batch
from sandboxes.pool import Pool
from workbench.errors import reporting_lost_workers
from workbench.routines.routine import Routine

PAIRS = 11
# If noise alone made one pair in five look a fifth quicker, equal code would win once in 50,000 tries.
PAIRS_TO_WIN = 9
QUICKER, NOT_MUCH_SLOWER = 0.8, 1.25
# The CPU time of one measurement: long enough to rise above noise, short enough to repeat.
SHORTEST, LONGEST = 0.04, 1.0


class Benefit(Struct):
    wins: bool
    calls_before: int
    calls_after: int
    cpu_ratio: float  # the median of the pairs

    def __str__(self) -> str:
        calls = f"; calls went from {self.calls_before:,} to {self.calls_after:,}"
        return f"{self.cpu_ratio:.0%} of the CPU time{calls * (self.calls_before != self.calls_after)}"


def measure(pool: Pool, baseline: Routine, candidate: Routine, jobs: Sequence[bytes]) -> Benefit:
    def cost(routine: Routine, work: Sequence[bytes]) -> tuple[float, int]:
        # A new context each time, or one lucky compilation would favour the same side in every pair.
        batch = Batch(pool, routine.program.apart(), work)
        with reporting_lost_workers:
            calls = sum(report.answered for report in batch)
        return max(batch.cpu_seconds, 1e-6), calls

    (old, before), (new, after) = cost(baseline, jobs), cost(candidate, jobs)
    seconds, slower = max(old, new), baseline if old > new else candidate
    work = list(jobs[:: math.ceil(seconds / LONGEST)])
    while seconds < SHORTEST:
        work *= min(math.ceil(SHORTEST / seconds), 50)
        seconds, _ = cost(slower, work)
    ratios = []
    for pair in range(PAIRS):
        order = (baseline, candidate) if pair % 2 else (candidate, baseline)
        first, second = (cost(routine, work)[0] for routine in order)
        ratios.append(second / first if pair % 2 else first / second)
    median = statistics.median(ratios)
    quicker = sum(ratio <= QUICKER for ratio in ratios) >= PAIRS_TO_WIN
    return Benefit(
        (after < before and median < NOT_MUCH_SLOWER) or (after <= before and quicker), before, after, median
    )
