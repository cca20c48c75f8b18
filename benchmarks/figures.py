"""Timing things in turn, and showing one beside the other."""

import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

NOISE = 1.5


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
    growth: float | None = None  # over the same work at a tenth of the size

    @property
    def met(self) -> bool:
        cheap_enough = not self.within or self.ours <= self.theirs * self.within
        return self.ours * (self.faster or 0) <= self.theirs and cheap_enough and (self.growth or 0) <= 10 * NOISE

    def __str__(self) -> str:
        cost = self.within or self.ours > self.theirs
        ratio = f"costs {self.ours / self.theirs:.2f}x" if cost else f"{self.theirs / self.ours:.1f}x faster"
        target = f"{self.faster}x faster" if self.faster else f"within {self.within}x" if self.within else ""
        if self.growth:
            target = f"{target}; ".lstrip("; ") + f"{self.growth:.1f}x the size before, of {10 * NOISE:g}x allowed"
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


def growing(sizes: Iterable[Iterable[Figure]]) -> Iterator[Figure]:
    """The same figures for each size, which is ten times the one before. None may grow faster than its work."""
    before: list[Figure] = []
    for figures in sizes:
        smaller, before = iter(before), []
        for figure in figures:
            before.append(figure)
            yield replace(figure, growth=figure.ours / small.ours) if (small := next(smaller, None)) else figure
