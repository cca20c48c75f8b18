"""Timing things in turn, and showing one beside the other."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar


@dataclass
class Figure:
    """`ours` beside a peer or a floor. Give `faster` (at least that many times) or `within` (at most), or neither."""

    HEADING: ClassVar[str] = "| Work | Ours | Beside | Its figure | Ratio | Target |\n|---|---|---|---|---|---|"

    work: str
    ours: float
    beside: str
    theirs: float
    faster: float | None = None
    within: float | None = None
    unit: str = "s"

    @property
    def met(self) -> bool:
        return self.ours * (self.faster or 0) <= self.theirs and (
            not self.within or self.ours <= self.theirs * self.within
        )

    def __str__(self) -> str:
        cost = self.within or self.ours > self.theirs
        ratio = f"costs {self.ours / self.theirs:.2f}x" if cost else f"{self.theirs / self.ours:.1f}x faster"
        target = f"{self.faster}x faster" if self.faster else f"within {self.within}x" if self.within else ""
        cells = [self.work, self._show(self.ours), self.beside, self._show(self.theirs), ratio, target]
        return f"| {' | '.join(cells)}{'' if self.met else ': MISSED'} |"

    def _show(self, value: float) -> str:
        if self.unit != "s":
            return f"{value:,.0f} {self.unit}"
        scale, unit = (1e6, "µs") if value < 1e-3 else (1e3, "ms") if value < 1 else (1, "s")
        return f"{value * scale:.3g} {unit}"


def in_turn(*work: Callable[[], object], rounds: int = 7, each: int = 1) -> list[float]:
    """Median seconds for one of `each` units of every piece of work. They alternate, so noise falls on all alike."""
    times: list[list[float]] = [[] for _ in work]
    for _ in range(rounds + 1):
        for taken, piece in zip(times, work, strict=True):
            start = time.perf_counter()
            piece()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) / each for taken in times]  # the first round warms up
