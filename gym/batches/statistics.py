"""Pass rates and paired differences. Intervals and tests need SciPy (the `stats` extra), but counts do not."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from math import perm
from typing import Any, Literal

from msgspec import Struct

ALPHA = 0.05
Interval = tuple[float, float]
Pair = tuple[bool | None, bool | None]  # None where there is no score
Conclusion = Literal["differs", "too_few", "excluded", "seeds_changed_nothing", "no_pairs", "needs_stats"]


@cache
def scipy_special() -> Any:
    """Import scipy.special, or return None without SciPy. It imports in a third of the time of scipy.stats."""
    try:
        return import_module("scipy.special")
    except ModuleNotFoundError:
        return None


class Rate(Struct):
    passed: int
    of: int
    rate: float | None
    interval: Interval | None  # Clopper-Pearson, 95%
    pass_k: dict[int, float]  # the chance that k runs all pass


class Difference(Struct):
    """The second pass rate minus the first, over the pairs in which both have a score."""

    pairs: int
    incomplete: int
    only_first: int
    only_second: int
    difference: float | None
    interval: Interval | None
    p_value: float | None  # McNemar's exact test
    worst_p_value: float | None  # if every missing score had gone against the leader

    def conclusion(self, alpha: float = ALPHA) -> Conclusion:
        if not self.pairs:
            return "no_pairs"
        if self.p_value is None or self.worst_p_value is None:
            return "needs_stats"
        if self.p_value > alpha:
            return "too_few"
        if self.worst_p_value > alpha:
            return "excluded"
        return "differs"


def rate(passed: int, of: int) -> Rate:
    if not of:
        return Rate(0, 0, None, None, {})
    interval = None
    if scipy := scipy_special():
        low = scipy.betaincinv(passed, of - passed + 1, ALPHA / 2) if passed else 0
        high = scipy.betaincinv(passed + 1, of - passed, 1 - ALPHA / 2) if passed < of else 1
        interval = _rounded(low), _rounded(high)
    pass_k = {k: _rounded(perm(passed, k) / perm(of, k)) for k in (1, 2, 3, 5, 10) if k <= of}
    return Rate(passed, of, passed / of, interval, pass_k)


def paired_difference(pairs: Iterable[Pair] | Counter[Pair]) -> Difference:
    """Compare two pass rates over matched pairs.

    Each pair says whether the first and the second passed, on one seed or on two branches of one fork. None is a
    missing score.
    """
    table = Counter(pairs)
    complete = sum(count for pair, count in table.items() if None not in pair)
    first, second = table[True, False], table[False, True]
    found = Difference(complete, table.total() - complete, first, second, None, None, None, None)
    if complete:
        found.difference = (second - first) / complete
    if complete and scipy_special():
        found.interval = _lower_bound(second, first, complete), -_lower_bound(first, second, complete)
        found.p_value = _sign_test(max(first, second), min(first, second))
        losses = 0  # the pairs that the leader lost, or could have lost
        for pair, count in table.items():
            leader, other = pair if first > second else pair[::-1]
            if not leader and other is not False:
                losses += count
        found.worst_p_value = _sign_test(max(first, second), losses)
    return found


def holm_levels(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: a level for each test, so that the chance of any false finding is at most ALPHA."""
    levels = [0.0] * len(p_values)
    all_significant = True
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        levels[index] = ALPHA / (len(p_values) - rank) if all_significant else 0
        all_significant = p_values[index] <= levels[index]
    return levels


def _sign_test(wins: int, losses: int) -> float:
    """The two-sided p-value, to six significant digits."""
    if wins <= losses:
        return 1.0
    p_value = 2 * scipy_special().bdtr(losses, wins + losses, 0.5)
    return min(1.0, float(f"{p_value:.6g}"))


@lru_cache(4096)
def _lower_bound(wins: int, losses: int, pairs: int) -> float:
    """The lower confidence bound of (wins - losses) / pairs.

    That difference is T(2B - 1), where T is the share of pairs that differ, and B is the share of wins among those.
    This is a melded interval: it combines the exact bounds of T and B. So it is above zero exactly when the sign test
    is significant.
    """
    import numpy

    scipy = scipy_special()
    differing = wins + losses
    ahead = wins > losses and _sign_test(wins, losses) <= ALPHA
    a, b = (differing, pairs - differing + 1) if ahead else (differing + 1, pairs - differing)
    if not wins:
        return -_rounded(scipy.betaincinv(a, b, 1 - ALPHA / 2)) if b else -1.0
    shares = scipy.betaincinv(a, b, (numpy.arange(400) + 0.5) / 400) if b else numpy.ones(1)
    low, high = -1.0, 1.0
    for _ in range(22):  # bisection
        middle = (low + high) / 2
        below = scipy.betainc(wins, losses + 1, numpy.clip((1 + middle / shares) / 2, 0, 1)).mean()
        if below < ALPHA / 2:
            low = middle
        else:
            high = middle
    return _rounded(low)


def _rounded(value: float) -> float:
    return round(float(value), 6)
