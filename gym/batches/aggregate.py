"""A batch's totals and comparisons. Members are counted in the experiment's order, not in the order of finishing."""

import hashlib
from collections import Counter, defaultdict
from itertools import combinations
from typing import Any, Literal

import msgspec
from msgspec import Struct

from gym.batches.bundle import Bundle
from gym.batches.experiment import Arm, Experiment
from gym.batches.folder import BatchFolder
from gym.batches.scores import MemberResult
from gym.batches.statistics import (
    Conclusion,
    Difference,
    Pair,
    Rate,
    holm_levels,
    paired_difference,
    rate,
    scipy_special,
)
from gym.episodes.verdict import RULES
from workbench.base.json_values import encode
from workbench.errors import missing_extra

PAGE = "aggregate.html"
# The fields of Fidelity that are added up.
SUMS = [
    "model_calls",
    "failed_model_calls",
    "requests",
    "refused_requests",
    "server_errors",
    "off_clock_rows",
    "turns",
    "unusable_turns",
]
TOKENS = ["prompt_tokens", "completion_tokens"]


class CheckRate(Rate):
    not_reached: int  # of the scored members


class Cell(Struct):
    """One arm in one episode."""

    episode: str
    arm: str
    planned: int
    attempted: int
    scored: int
    excluded: int
    passes: Rate
    min_pass_rate: float
    meets_bar: bool
    seeds_changed_nothing: bool
    faults: dict[str, dict[str, int]]  # by whose fault it was, then by cause
    checks: dict[str, CheckRate]
    counts: dict[str, dict[str, int]]  # minds, served_by, choices, attachments and locations
    totals: dict[str, int | None]  # a token total is None if any reply did not give its count


class Comparison(Struct):
    episode: str
    first: str
    second: str
    conclusion: Conclusion
    level: float  # the limit for its p-value, corrected for the number of comparisons in the batch
    passes: Difference
    checks: dict[str, Difference]  # those on which the two ever differed


class Aggregate(Struct, kw_only=True):
    format: Literal[2] = 2  # 1 had no `other_rules`
    name: str
    passed: bool
    planned: int
    completed: int
    errored: int
    missing: int
    scored: int
    excluded: int
    other_rules: int  # the members that were judged before the gym's rules changed
    bundle: str
    digest: str  # of every member's digest
    routines: dict[str, str]
    notes: list[str]
    arms: list[Cell]
    comparisons: list[Comparison]
    folder: str
    report: str

    def public(self) -> dict[str, Any]:
        """The fields, without any path of this machine."""
        fields = msgspec.structs.asdict(self)
        del fields["folder"]
        fields["report"] = PAGE
        return fields


class _Tally:
    """The running totals of one arm in one episode."""

    def __init__(self) -> None:
        self.members: Counter[str] = Counter()
        self.faults: dict[str, Counter[str]] = defaultdict(Counter)
        self.checks: dict[str, Counter[bool]] = defaultdict(Counter)
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.totals: dict[str, int | None] = dict.fromkeys([*SUMS, *TOKENS, "charged_tokens", "retirements"], 0)
        self.stories: set[str | None] = set()  # at most two digests, which is enough to show that seeds matter

    def add(self, result: MemberResult) -> None:
        fidelity = result.fidelity
        self.members.update(["attempted", "errored" if result.verdict == "error" else "completed"])
        self.members["other_rules"] += result.rules != RULES
        if result.fault:
            self.faults[result.fault][result.cause or "unknown"] += 1
        for name, total in self.totals.items():
            more = getattr(fidelity if name in SUMS + TOKENS else result, name)
            self.totals[name] = None if total is None or more is None else total + more
        self.counts["minds"].update(set(result.minds.values()))
        self.counts["served_by"].update(fidelity.served_by)
        self.counts["choices"].update(fidelity.choices)
        self.counts["attachments"].update(fidelity.attachments.values())
        self.counts["locations"].update(filter(None, result.locations.values()))
        if result.scored:
            self.members.update(scored=1, passed=result.verdict == "passed")
            for name, passed in result.checks.items():
                self.checks[name][passed] += 1
            if len(self.stories) < 2:
                self.stories.add(result.digest)

    def cell(self, experiment: Experiment, episode: str, arm: Arm, check_names: list[str]) -> Cell:
        attempted, scored = self.members["attempted"], self.members["scored"]
        passes = rate(self.members["passed"], scored)
        checks = {}
        for name in check_names:
            reached = self.checks[name]
            found = rate(reached[True], reached.total())
            checks[name] = CheckRate(**msgspec.structs.asdict(found), not_reached=scored - found.of)
        bar = experiment.min_pass_rate if arm.min_pass_rate is None else arm.min_pass_rate
        is_complete = attempted == experiment.seeds and (attempted - scored) / attempted <= experiment.max_excluded
        return Cell(
            episode=episode,
            arm=arm.name,
            planned=experiment.seeds,
            attempted=attempted,
            scored=scored,
            excluded=attempted - scored,
            passes=passes,
            min_pass_rate=bar,
            meets_bar=is_complete and passes.rate is not None and passes.rate >= bar,
            seeds_changed_nothing=scored > 1 and len(self.stories) == 1 and None not in self.stories,
            faults={fault: dict(causes) for fault, causes in self.faults.items()},
            checks=checks,
            counts={name: dict(counts.most_common()) for name, counts in self.counts.items()},
            totals=self.totals,
        )


class _Pairing:
    """The results of two arms in one episode, counted as pairs with the same seed."""

    def __init__(self) -> None:
        self.passes: Counter[Pair] = Counter()
        self.checks: dict[str, Counter[Pair]] = defaultdict(Counter)

    def add(self, *results: MemberResult | None) -> None:
        first, second = (result if result and result.scored else None for result in results)
        if first and second and first.prefix != second.prefix:  # they are not branches of one fork
            first = second = None
        self.passes[first.fault is None if first else None, second.fault is None if second else None] += 1
        ours, theirs = first.checks if first else {}, second.checks if second else {}
        for name in ours | theirs:
            self.checks[name][ours.get(name), theirs.get(name)] += 1

    def differing_checks(self) -> dict[str, Difference]:
        differences = {}
        for name, table in self.checks.items():
            if table[True, False] or table[False, True]:
                reached_by_neither = Counter[Pair]({(None, None): self.passes.total() - table.total()})
                differences[name] = paired_difference(table + reached_by_neither)
        return differences


def aggregate(bundle: Bundle, folder: BatchFolder, out_of_tokens: bool) -> Aggregate:
    """Read each member's result from the `folder` once, and add them up."""
    experiment = bundle.experiment
    digests = hashlib.sha256()
    names = [arm.name for arm in experiment.arms]
    tallies = {(episode, arm): _Tally() for episode in experiment.episodes for arm in names}
    pairings = {(episode, *two): _Pairing() for episode in experiment.episodes for two in combinations(names, 2)}
    for members in experiment.matched():
        episode = members[0].episode
        results = {member.arm: folder.result(member) for member in members}
        for arm, result in results.items():
            digests.update(encode(result.digest if result else None))
            if result:
                tallies[episode, arm].add(result)
        for first, second in combinations(names, 2):
            pairings[episode, first, second].add(results[first], results[second])
    cells = {}
    for episode in experiment.episodes:
        checks = list(dict.fromkeys(name for arm in names for name in tallies[episode, arm].checks))
        for one in experiment.arms:
            cells[episode, one.name] = tallies[episode, one.name].cell(experiment, episode, one, checks)
    members_by = sum((tally.members for tally in tallies.values()), Counter[str]())
    notes = [f"Your own version of {name} played in place of the bundled one." for name in bundle.contents.replaced]
    if earlier := members_by["other_rules"]:
        cause = (
            f"The gym's rules have changed since {earlier:,} of these members were judged. They keep their verdicts."
        )
        notes.append(f"{cause} To judge all by the present rules, start a new batch.")
    elif bundle.contents.rules != RULES:
        notes.append(
            "The gym's rules have changed since this bundle was made, so its first batch may have other rates."
        )
    if (at := experiment.fork_at) is not None:
        where = f"step {at}" if isinstance(at, int) else f"the mark {at}"
        notes.append(f"On each seed, the arms are forks of one story: the episode's own minds play as far as {where}.")
    if any("no_such_step" in cell.faults.get("harness", ()) for cell in cells.values()):
        notes.append("A member with no_such_step did not fork. Its log.txt says why, and names the episode's marks.")
    if out_of_tokens:
        notes.append("The token budget ran out. To continue, resume the batch with a higher --token-budget.")
    if not scipy_special():
        notes.append(missing_extra("Saying how sure these rates are", "stats").message)
    return Aggregate(
        name=experiment.name or ", ".join(experiment.episodes),
        passed=all(cell.meets_bar for cell in cells.values()),
        planned=experiment.size,
        completed=members_by["completed"],
        errored=members_by["errored"],
        missing=experiment.size - members_by["attempted"],
        scored=members_by["scored"],
        excluded=members_by["attempted"] - members_by["scored"],
        other_rules=members_by["other_rules"],
        bundle=bundle.id,
        digest=digests.hexdigest(),
        routines=bundle.contents.versions,
        notes=notes,
        arms=list(cells.values()),
        comparisons=_comparisons(pairings, cells),
        folder=str(folder.path),
        report=str(folder.path / PAGE),
    )


def _comparisons(
    pairings: dict[tuple[str, str, str], _Pairing], cells: dict[tuple[str, str], Cell]
) -> list[Comparison]:
    differences = [paired_difference(pairing.passes) for pairing in pairings.values()]
    levels = holm_levels([1 if found.p_value is None else found.p_value for found in differences])
    comparisons = []
    for ((episode, first, second), pairing), found, level in zip(pairings.items(), differences, levels, strict=True):
        repeated = found.pairs and all(cells[episode, arm].seeds_changed_nothing for arm in (first, second))
        conclusion: Conclusion = "seeds_changed_nothing" if repeated else found.conclusion(level)
        comparisons.append(Comparison(episode, first, second, conclusion, level, found, pairing.differing_checks()))
    return comparisons
