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
# Suppose that noise alone makes one pair in five look 20% quicker. Then equal code wins once in 50,000 tries.
PAIRS_TO_WIN = 9
# Ratios of the candidate's CPU time to the baseline's.
QUICKER, NOT_MUCH_SLOWER = 0.8, 1.25
# The CPU seconds of one measurement: long enough to rise above noise, short enough to repeat.
SHORTEST, LONGEST = 0.04, 1.0


class Benefit(Struct):
    wins: bool
    calls_before: int
    calls_after: int
    cpu_ratio: float  # the median of the pairs

    def __str__(self) -> str:
        text = f"{self.cpu_ratio:.0%} of the CPU time"
        if self.calls_before != self.calls_after:
            text += f"; calls went from {self.calls_before:,} to {self.calls_after:,}"
        return text


def measure(pool: Pool, baseline: Routine, candidate: Routine, jobs: Sequence[bytes]) -> Benefit:
    """Run both versions on the jobs, in alternating order, and compare their CPU time and their calls."""

    def cost(routine: Routine, work: Sequence[bytes]) -> tuple[float, int]:
        # Use a new context each time. Otherwise one lucky compilation would favour the same side in every pair.
        batch = Batch(pool, routine.program.apart(), work)
        with reporting_lost_workers:
            calls = sum(report.answered for report in batch)
        return max(batch.cpu_seconds, 1e-6), calls

    old_seconds, calls_before = cost(baseline, jobs)
    new_seconds, calls_after = cost(candidate, jobs)
    slower = baseline if old_seconds > new_seconds else candidate
    seconds = max(old_seconds, new_seconds)
    work = list(jobs[:: math.ceil(seconds / LONGEST)])
    while seconds < SHORTEST:
        work *= min(math.ceil(SHORTEST / seconds), 50)
        seconds, _ = cost(slower, work)
    ratios = []
    for pair in range(PAIRS):
        if pair % 2:
            old_seconds, _ = cost(baseline, work)
            new_seconds, _ = cost(candidate, work)
        else:
            new_seconds, _ = cost(candidate, work)
            old_seconds, _ = cost(baseline, work)
        ratios.append(new_seconds / old_seconds)
    median = statistics.median(ratios)
    quicker = sum(ratio <= QUICKER for ratio in ratios) >= PAIRS_TO_WIN
    wins_on_calls = calls_after < calls_before and median < NOT_MUCH_SLOWER
    wins_on_time = calls_after <= calls_before and quicker
    return Benefit(wins_on_calls or wins_on_time, calls_before, calls_after, median)
