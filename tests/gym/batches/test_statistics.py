from collections import Counter
from itertools import combinations
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from gym.batches import aggregate, phrases, statistics
from gym.batches.statistics import holm_levels, paired_difference, rate
from tests.gym.batches.samples import invented


def difference(first, second, pairs):
    return paired_difference(
        Counter({(True, False): first, (False, True): second, (True, True): pairs - first - second})
    )


@given(st.lists(st.booleans(), min_size=1, max_size=12))
def test_a_rate_has_scipys_exact_interval_and_pass_k_counts_every_draw(runs):
    found = rate(sum(runs), len(runs))
    assert found.interval == pytest.approx(tuple(binomtest(sum(runs), len(runs)).proportion_ci()), abs=1e-6)
    for k, share in found.pass_k.items():
        assert share == pytest.approx(sum(map(all, combinations(runs, k))) / comb(len(runs), k), abs=1e-6)


@given(st.integers(0, 25), st.integers(0, 25), st.integers(1, 50))
def test_the_interval_of_a_difference_leaves_out_zero_exactly_when_the_test_finds_one(first, second, alike):
    found = difference(first, second, first + second + alike)
    low, high = found.interval
    assert found.p_value == pytest.approx(binomtest(first, first + second).pvalue if first + second else 1, rel=1e-5)
    assert -1 <= low <= found.difference <= high <= 1
    assert (low > 0 or high < 0) == (found.p_value <= 0.05)


@pytest.mark.parametrize(("p", "q"), [(0.05, 0.05), (0.02, 0.3), (0.4, 0.5), (0.9, 0.05), (0, 0.2)])
def test_the_interval_of_a_difference_covers_the_truth(p, q):
    covered, n = 0, 10
    for first in range(n + 1):
        for second in range(n + 1 - first):
            low, high = difference(first, second, n).interval
            chance = comb(n, first) * comb(n - first, second) * p**first * q**second
            covered += (low <= q - p <= high) * chance * (1 - p - q) ** (n - first - second)
    assert covered >= 0.95


def test_holm_stops_at_the_first_test_that_fails():
    assert holm_levels([0.04, 0.001, 0.03]) == [0, 0.05 / 3, 0.025]


@pytest.mark.parametrize(
    ("worse", "lost", "same_story", "conclusion", "words"),
    [
        (8, 0, False, "differs", "a does better than b: a alone passed 8 of 20 matched seeds"),
        (4, 0, False, "too_few", "cannot tell a and b apart"),
        (8, 5, False, "excluded", "5 incomplete seeds could undo that lead"),
        (20, 0, True, "seeds_changed_nothing", "one observation"),
        (8, 20, False, "no_pairs", "no seed was scored for both"),
    ],
)
def test_a_comparison_says_what_the_sample_can_bear(lab, worse, lost, same_story, conclusion, words):
    def outcome(arm, seed):
        return "provider" if arm == "a" and seed >= 20 - lost else {"holds": arm == "a" or seed >= worse}

    batch = invented(lab, outcome, "ab", 20, same_story=same_story)
    [comparison], a = batch.comparisons, batch.arms[0]
    assert (comparison.conclusion, comparison.passes.pairs) == (conclusion, 20 - lost)
    assert words in phrases.finding(comparison)
    assert (a.attempted, a.scored, a.excluded, a.passes.rate) == (20, 20 - lost, lost, 1 if lost < 20 else None)


def test_a_check_that_was_not_reached_is_neither_passed_nor_failed(lab):
    outcomes = [{"early": True, "late": True}, {"early": False}, "resident", "harness"]
    [cell] = invented(lab, lambda arm, seed: outcomes[seed], "a", 4).arms
    assert (cell.scored, cell.passes.passed) == (3, 1)
    assert {name: (c.passed, c.of, c.not_reached) for name, c in cell.checks.items()} == {
        "early": (1, 2, 1),
        "late": (1, 1, 2),
    }


def test_without_scipy_there_are_counts_and_no_claim(lab, monkeypatch):
    for module in statistics, aggregate:
        monkeypatch.setattr(module, "scipy_special", lambda: None)
    batch = invented(lab, lambda arm, seed: {"holds": arm == "a"}, "ab", 10)
    assert (batch.arms[0].passes.interval, batch.arms[0].passes.pass_k[10]) == (None, 1)
    assert (batch.comparisons[0].conclusion, batch.comparisons[0].passes.difference) == ("needs_stats", -1)
    assert 'pip install ".[stats]"' in batch.notes[0]
