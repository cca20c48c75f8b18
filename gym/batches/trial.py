"""A trial: a candidate version against the active one, on the same seeds, in a scratch copy of the store."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from shlex import quote
from typing import Any

from msgspec import Struct, field

from gym.authoring.catalog import episodes as list_episodes
from gym.authoring.drafts import scratch_copy
from gym.batches.dispatch import Watch, opener, plan, play_planned
from gym.batches.experiment import Member
from gym.batches.folder import BatchFolder
from gym.batches.scores import OUTCOMES, MemberResult
from gym.episodes.events import CATALOG
from gym.episodes.stories import Difference, first_difference, story_of
from gym.kernel.ledger import Ledger
from gym.runs.folders import RUNS, new_folder
from resident.events import RoutineRan
from workbench import Workbench
from workbench.base.json_values import short
from workbench.errors import Refusal
from workbench.operations.versions import held_routine, keep_routine
from workbench.routines.folder import read_folder
from workbench.routines.routine import Routine
from workbench.routines.task import kind_of

MAX_CHANGES = 100
# These causes say nothing about the candidate, on whichever side they happen.
UNRELATED_CAUSES = {"provider_failed", "token_budget", "crashed", "timeout", "workers_killed", "no_such_part"}


class CheckChange(Struct):
    name: str
    active: str
    candidate: str


class Change(Struct):
    episode: str
    seed: int
    regressed: bool
    active: str
    candidate: str
    checks: list[CheckChange]
    first_difference: Difference | None  # `before` is the active version's
    reports: list[str]


class Trial(Struct):
    name: str
    active: str
    candidate: str
    episodes: list[str]
    folder: str
    passed: bool = False
    pairs: int = 0
    regressions: int = 0
    differing: int = 0
    unjudged: int = 0
    changes: list[Change] = field(default_factory=list)  # the first hundred, with regressions before the rest
    notes: list[str] = field(default_factory=list)


def run_trial(
    bench: Workbench,
    version: str | Path,
    episodes: Sequence[str] = (),
    seeds: int = 3,
    *,
    minds: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    concurrency: int | None = None,
    scheduler: str | None = None,
    watch: Watch | None = None,
    **settings: Any,
) -> Trial:
    """Run a trial, like `gym trial`. `version` may be a routine's folder. `settings` are those of `run_batch`."""
    top = BatchFolder(Path(out) if out else new_folder(RUNS, "trial"))
    top.check_unused()
    is_folder = Path(version).is_dir()
    candidate = read_folder(Path(version), bench.source_root()) if is_folder else held_routine(bench, str(version))
    with scratch_copy(bench) as scratch:
        active = scratch.pin(candidate.name).routines[candidate.name].version.id
        if active == candidate.version.id:
            raise Refusal("invalid_input", f"{short(active)} is already the active {candidate.name}. Name a candidate.")
        keep_routine(scratch, candidate)
        if failing := [case.name for case in scratch.evaluate(candidate.version.id).cases if not case.passed]:
            advice = f"workbench test {quote(str(version))}" if is_folder else f"workbench evaluate {version}"
            raise Refusal("not_passing", f"The candidate fails its case {failing[0]!r}. For why, run: {advice}")
        chosen, cast = _episodes_and_minds(scratch, candidate, episodes, dict(minds or {}))
        settings |= {"episodes": chosen, "seeds": seeds, "arms": [{"name": candidate.name, "minds": cast}]}
        before = plan(opener(scratch), None, settings, out=top.path / "active")
        scratch.activate(candidate.version.id, active, accept_changed_cases=True)
        after = plan(opener(scratch), None, settings, out=top.path / "candidate")
    if candidate.name not in after.bundle.contents.versions:
        raise Refusal("invalid_input", f"{candidate.name} has no part in that. Cast it, or choose another --episode.")
    for side in before, after:
        play_planned(replace(side, sides=2), concurrency, scheduler, watch=watch)
    trial = Trial(candidate.name, active, candidate.version.id, chosen, str(top.path))
    played_in: set[str] = set()
    unjudged: Counter[str] = Counter()
    for member in after.bundle.experiment.members():
        if cause := _compare(trial, member, before.folder, after.folder):
            unjudged[cause] += 1
        if member.episode not in played_in and _ran(candidate.name, after.folder.of(member)):
            played_in.add(member.episode)
    trial.unjudged = unjudged.total()
    if unjudged:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in unjudged.items())
        trial.notes.append(f"Not judged: {causes}. Each such member's log.txt says more.")
    elif not played_in:
        trial.notes.append(f"{candidate.name} never ran, so this shows nothing. Choose an --episode that needs it.")
    elif idle := [episode for episode in chosen if episode not in played_in]:
        trial.notes.append(f"{candidate.name} never ran in {', '.join(idle)}, so that shows nothing about it.")
    trial.passed = bool(played_in) and not trial.regressions and not trial.unjudged
    return trial


def _episodes_and_minds(
    scratch: Workbench, candidate: Routine, episodes: Sequence[str], cast: dict[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """Choose the episodes and the minds for a trial. By default, the episodes are all that use the candidate.

    A candidate mind that the chosen episodes do not use is cast in their open parts.
    """
    name = candidate.name
    using = []
    for episode in episodes or [one.name for one in list_episodes(scratch)]:
        try:
            if name in scratch.pin(episode).routines:
                using.append(episode)
        except Refusal:
            if episodes:  # one that the operator did not name is skipped
                raise
    if not (episodes or using):
        raise Refusal("invalid_input", f"No episode uses {name}. Name one with --episode; `gym list` has them.")
    others = [one for one in episodes if one not in using]
    if cast or kind_of(candidate.contract) in ("episode", "effector") or not others:
        return list(episodes) or using, cast
    if using:
        cause = f"{name} has a part of its own in {using[0]}, and would be cast in the open parts of {others[0]}."
        raise Refusal("invalid_input", f"{cause} Try each kind of episode in a trial of its own.")
    return others, {"*": f"routine:{name}"}


def _compare(trial: Trial, member: Member, *folders: BatchFolder) -> str | None:
    """Add one pair of members to the `trial`. Returns the cause if the pair cannot be judged."""
    old, new = (folder.result(member) for folder in folders)
    trial.pairs += 1
    if not (old and new):
        return "token_budget"  # nothing else keeps a member from starting
    for one in old, new:
        if one.exception or (not one.scored and one.cause in UNRELATED_CAUSES):
            return one.cause
    checks = [
        CheckChange(name, OUTCOMES[old.checks.get(name)], OUTCOMES[new.checks.get(name)])
        for name in old.checks | new.checks
        if old.checks.get(name) != new.checks.get(name)
    ]
    unjudged = new.cause if old.verdict == new.verdict == "error" else None
    if old.digest == new.digest and not checks:
        return unjudged
    stopped_passing = old.verdict == "passed" and new.verdict != "passed"
    regressed = stopped_passing or any(check.active == "passed" for check in checks)
    trial.differing += 1
    trial.regressions += regressed
    if len(trial.changes) < MAX_CHANGES or (regressed and trial.regressions <= MAX_CHANGES):
        reports = [str(folder.path / one.report) for folder, one in zip(folders, (old, new), strict=True) if one.report]
        stories = (story_of(Ledger(folder.of(member), CATALOG)) for folder in folders)
        split = first_difference(*stories) if old.digest and new.digest else None
        change = Change(member.episode, member.seed, regressed, _ending(old), _ending(new), checks, split, reports)
        trial.changes.insert(trial.regressions - 1 if regressed else MAX_CHANGES, change)
        del trial.changes[MAX_CHANGES:]
    return unjudged


def _ending(result: MemberResult) -> str:
    return f"error ({result.cause})" if result.verdict == "error" else result.verdict


def _ran(name: str, folder: Path) -> bool:
    with suppress(Refusal):  # a member that was not run has no ledger
        return any(run.routine == name for run in Ledger(folder, CATALOG).events(RoutineRan))
    return False
