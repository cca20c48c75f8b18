"""Timing several pieces of work in alternating rounds, and showing each comparison as a row of a table."""

import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

NOISE = 1.5


@dataclass
class Figure:
    """Our measurement, compared with `theirs`: another tool's, or the least that the work could cost.

    The target, if any, is to be `faster` by at least that factor, or to cost `within` that factor.
    """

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
        if self.faster and self.ours * self.faster > self.theirs:
            return False
        if self.within and self.ours > self.theirs * self.within:
            return False
        return self.growth is None or self.growth <= 10 * NOISE

    def __str__(self) -> str:
        cost = self.within or self.ours > self.theirs
        ratio = f"costs {self.ours / self.theirs:.2f}x" if cost else f"{self.theirs / self.ours:.1f}x faster"
        targets = []
        if self.faster:
            targets.append(f"{self.faster}x faster")
        elif self.within:
            targets.append(f"within {self.within}x")
        if self.growth:
            targets.append(f"{self.growth:.1f}x the size before, of {10 * NOISE:g}x allowed")
        target = "; ".join(targets)
        cells = [self.work, self._show(self.ours), self.beside, self._show(self.theirs), ratio, target]
        return f"| {' | '.join(cells)}{'' if self.met else ': MISSED'} |"

    def _show(self, value: float) -> str:
        if self.unit != "s":
            return f"{value:,.0f} {self.unit}"
        if value < 1e-3:
            return f"{value * 1e6:.3g} µs"
        if value < 1:
            return f"{value * 1e3:.3g} ms"
        return f"{value:.3g} s"


def in_turn(*work: Callable[[], object], rounds: int = 7, each: int = 1) -> list[float]:
    """The median seconds of each piece of work, divided by `each`. They alternate, so noise affects all alike."""
    times: list[list[float]] = [[] for _ in work]
    for _ in range(rounds + 1):
        for taken, piece in zip(times, work, strict=True):
            start = time.perf_counter()
            piece()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) / each for taken in times]  # the first round warms up


def growing(sizes: Iterable[Iterable[Figure]]) -> Iterator[Figure]:
    """Add to each figure its growth since the previous size. Each size must be ten times the one before."""
    before: list[Figure] = []
    for figures in sizes:
        smaller = iter(before)
        before = []
        for figure in figures:
            before.append(figure)
            small = next(smaller, None)
            yield replace(figure, growth=figure.ours / small.ours) if small else figure
