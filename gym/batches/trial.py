"""A candidate against the active version, on matched seeds. Both are pinned in a scratch copy of the store."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from gym.authoring.catalog import episodes as list_episodes
from gym.authoring.drafts import scratch_copy
from gym.batches.experiment import Member
from gym.batches.folder import BatchFolder, Limits
from gym.batches.planning import new_folder, opener, plan
from gym.batches.results import MemberResult
from gym.batches.running import Watch, play_planned
from gym.episodes.events import CATALOG
from gym.kernel.ledger import Ledger
from resident.events import RoutineRan
from workbench import Workbench
from workbench.errors import Refusal
from workbench.operations.authoring import held_routine, keep_routine
from workbench.routines.folders import read_folder
from workbench.routines.routine import Routine
from workbench.values import decode, preview, short

KEPT = 100
OUTCOMES = {True: "passed", False: "failed", None: "not_reached"}
# These say nothing about the candidate, whichever side they fall on.
ACCIDENTS = {"provider_failed", "token_budget", "crashed", "timeout", "workers_killed", "no_such_part"}


class Told(Struct):
    at: str
    tag: str
    event: dict[str, Any]
    sentence: str


class Split(Struct):
    position: int  # in the story, from 1
    active: Told | None
    candidate: Told | None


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
    first_difference: Split | None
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
    """As `gym trial`. `version` may be a routine's folder, and `settings` are those of `run_batch`."""
    limits = {name: settings.pop(name) for name in Limits.__struct_fields__ if name in settings}
    top = BatchFolder(Path(out) if out else new_folder("trial"))
    top.check_unused()
    is_folder = Path(version).is_dir()
    candidate = read_folder(Path(version), bench.source_root()) if is_folder else held_routine(bench, str(version))
    with scratch_copy(bench) as scratch:
        active = scratch.pin(candidate.name).routines[candidate.name].version.id
        if active == candidate.version.id:
            raise Refusal("invalid_input", f"{short(active)} is already the active {candidate.name}. Name a candidate.")
        keep_routine(scratch, candidate)
        scratch.evaluate(candidate.version.id)
        chosen, cast = _staging(scratch, candidate, episodes, dict(minds or {}))
        settings |= {"episodes": chosen, "seeds": seeds, "arms": [{"name": candidate.name, "minds": cast}]}
        before = plan(opener(scratch), None, settings, limits, out=top.path / "active")
        scratch.activate(candidate.version.id, active, accept_changed_cases=True)
        after = plan(opener(scratch), None, settings, limits, out=top.path / "candidate")
    if candidate.name not in after.bundle.contents.versions:
        raise Refusal("invalid_input", f"{candidate.name} has no part in that. Cast it, or choose another --episode.")
    for side in before, after:
        play_planned(side, concurrency, scheduler, watch=watch)
    trial = Trial(candidate.name, active, candidate.version.id, chosen, str(top.path))
    ran = False
    for member in after.bundle.experiment.members():
        _compare(trial, member, before.folder, after.folder)
        ran = ran or _ran(candidate.name, after.folder.of(member))
    if not ran:
        trial.notes.append(f"{candidate.name} never ran, so this shows nothing. Choose an --episode that needs it.")
    trial.passed = ran and not trial.regressions and not trial.unjudged
    return trial


def _staging(
    scratch: Workbench, candidate: Routine, episodes: Sequence[str], cast: dict[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """By default, the episodes that use it. A mind that the chosen ones do not use is cast in their open parts."""
    name, using = candidate.name, []
    for episode in episodes or [one.name for one in list_episodes(scratch)]:
        with suppress(*[] if episodes else [Refusal]):
            using += [episode] * (name in scratch.pin(episode).routines)
    if not (episodes or using):
        raise Refusal("invalid_input", f"No episode uses {name}. Name one with --episode; `gym list` has them.")
    is_mind = not candidate.contract.capabilities
    return list(episodes) or using, cast if cast or using or not is_mind else {"*": f"routine:{name}"}


def _compare(trial: Trial, member: Member, *folders: BatchFolder) -> None:
    old, new = (folder.result(member) for folder in folders)
    trial.pairs += 1
    if not (old and new) or any(not one.scored and one.cause in ACCIDENTS for one in (old, new)):
        trial.unjudged += 1
        return
    checks = [
        CheckChange(name, OUTCOMES[old.checks.get(name)], OUTCOMES[new.checks.get(name)])
        for name in old.checks | new.checks
        if old.checks.get(name) != new.checks.get(name)
    ]
    trial.unjudged += old.verdict == new.verdict == "error"
    if old.digest == new.digest and not checks:
        return
    regressed = old.verdict == "passed" != new.verdict or any(check.active == "passed" for check in checks)
    trial.differing += 1
    trial.regressions += regressed
    if len(trial.changes) < KEPT or (regressed and trial.regressions <= KEPT):
        reports = [str(folder.path / one.report) for folder, one in zip(folders, (old, new), strict=True) if one.report]
        split = _first_difference(*(folder.of(member) for folder in folders)) if old.digest and new.digest else None
        change = Change(member.episode, member.seed, regressed, _ending(old), _ending(new), checks, split, reports)
        trial.changes.insert(trial.regressions - 1 if regressed else KEPT, change)
        del trial.changes[KEPT:]


def _ending(result: MemberResult) -> str:
    return f"error ({result.cause})" if result.verdict == "error" else result.verdict


def _story(folder: Path) -> Iterator[Told]:
    ledger = Ledger(folder, CATALOG)
    for line in ledger.lines():
        if line.tag in ledger.manifest.story:
            event = decode(line.event)
            yield Told(line.at, line.tag, event, ledger.event_of(line).sentence() or f"{line.tag} {preview(event)}")


def _first_difference(active: Path, candidate: Path) -> Split | None:
    pairs = enumerate(zip_longest(_story(active), _story(candidate)), 1)
    return next((Split(position, old, new) for position, (old, new) in pairs if old != new), None)


def _ran(name: str, folder: Path) -> bool:
    with suppress(Refusal):  # a member that was not run has no ledger
        return any(run.routine == name for run in Ledger(folder, CATALOG).events(RoutineRan))
    return False
