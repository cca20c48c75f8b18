"""One checkpoint, restored twice: once as it was, and once with one thing changed."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from gym.checkpoints.file import Checkpoint, read_checkpoint
from gym.checkpoints.resume import check_step, repeat, stopped
from gym.episodes.call_journal import ForkChange, ResumeOptions
from gym.episodes.changes import Change, Recast, Swap
from gym.episodes.events import CATALOG, Changed
from gym.episodes.plan import RunPlan, Trust
from gym.episodes.result import Result
from gym.episodes.snapshot import records_of
from gym.episodes.stories import Difference, first_difference, story_of
from gym.kernel.ledger import Ledger
from gym.participants.casting import Casting
from gym.reports.pages import Side, unsaved, write_fork_page
from gym.runner import put_on
from gym.runs.execute import complete
from gym.runs.folders import RUNS, new_folder
from resident.minds.specs import Labels, MindLike, RoutineSpec, build_mind, mind_spec
from resident.pinned_routines import PinnedRoutines
from workbench import Workbench
from workbench.errors import Denied, Refusal
from workbench.routines.routine import Routine


class Fork(Struct):
    episode: str
    seed: int
    checkpoint_digest: str
    step: int
    change: str
    restored: int  # records of the story that came from the checkpoint
    shared: int  # those, and all after them that are the same in both
    difference: Difference | None  # `before` is the control's
    control: Result
    changed: Result
    report: str | None  # None if it could not be written, and a note of `changed` then says why

    def document(self) -> dict[str, Any]:
        return asdict(self) | {"control": self.control.document(), "changed": self.changed.document()}


def fork(
    bench: Workbench,
    checkpoint: str | Path,
    change: Change,
    runs: str | Path = RUNS,
    *,
    at: int | str | None = None,
    transport_mode: str | None = None,
    trust: bool = False,
    minds: Mapping[str, MindLike] | None = None,
) -> Fork:
    """With `at`, `checkpoint` is any run's folder, which is first replayed as far as that step or mark."""
    trusted = Trust(minds or {}, trust)
    if at is not None:
        check_step(at, 0)
        ledger = Ledger(checkpoint, CATALOG)
        if RunPlan.load(ledger.folder).turn:
            raise Refusal("invalid_input", f"{checkpoint} is a fork's changed branch. Fork the control instead.")
        checkpoint = stopped(repeat(bench, ledger, at, runs, None, transport_mode, trusted), at).checkpoint
    found = read_checkpoint(Path(checkpoint))
    playbill, pinned, step = found.playbill, found.playbill.pinned(), len(found.halt.journal)
    casting = playbill.casting(trusted, transport_mode)
    if isinstance(change, Recast):
        change = Recast(change.who, Labels(casting.specs).add(mind_spec(change.mind)))
    turn = ForkChange(step, change, _routines_for(bench, found, change, pinned.routines))
    if isinstance(change, Recast):
        _check_mind(bench, change, {**pinned.routines, **turn.routines}, casting.transport)
    folder = new_folder(runs, f"{playbill.episode}-fork")

    def play(name: str, bill: RunPlan, turn: ForkChange | None) -> Result:
        resume_options = ResumeOptions(found.halt, None, turn, found.replies, into=folder / name)
        result = complete(put_on(bench.pool, bill, pinned, casting, found.seed, runs, None, resume_options))
        assert isinstance(result, Result)
        return result

    try:
        changed = play("changed", playbill.turned(turn), turn)  # first, since the change may be refused
    except Refusal:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    control = play("control", playbill, None)
    [what] = [one.what for one in Ledger(changed.ledger, CATALOG).events(Changed)]
    sides = [
        Side(name, story_of(Ledger(result.ledger, CATALOG)), result.digest, result.fidelity, result)
        for name, result in [("control", control), ("changed", changed)]
    ]
    difference, restored = first_difference(sides[0].story, sides[1].story), story_of(records_of(found.halt.snapshot))
    shared, page = difference.position - 1 if difference else len(sides[0].story), folder / "fork.html"
    try:
        write_fork_page(page, playbill.episode, f"After step {step}, {what}.", sides, len(restored))
    except OSError as error:
        changed.notes.append(unsaved(page, error))
    facts = playbill.episode, found.seed, found.digest, step, what, len(restored), shared
    return Fork(*facts, difference, control, changed, str(page) if page.exists() else None)


def _routines_for(
    bench: Workbench, found: Checkpoint, change: Change, pinned: Mapping[str, Routine]
) -> dict[str, Routine]:
    """What the change needs from the store. Of all that is already pinned, only a swapped routine is replaced."""
    if isinstance(change, Swap):
        if (name := change.routine) not in (others := pinned.keys() - {found.playbill.episode}):
            known = ", ".join(sorted(others)) or "none"
            raise Refusal("invalid_input", f"{name!r} is not one of the run's minds and effectors. It has: {known}.")
    elif isinstance(change, Recast) and isinstance(mind := mind_spec(change.mind), RoutineSpec):
        if (name := mind.name) in pinned:
            return {}
    else:
        return {}
    active = bench.pin(name).routines
    if name in pinned and active[name].version.id == pinned[name].version.id:
        raise Refusal("invalid_input", f"The active version of {name} is the checkpoint's own. Push another first.")
    return {one: routine for one, routine in active.items() if one == name or one not in pinned}


def _check_mind(bench: Workbench, change: Recast, routines: Mapping[str, Routine], transport: str) -> None:
    try:
        [spec] = Casting.of(None, {"*": change.mind}, transport, 1).specs
        build_mind(spec, PinnedRoutines(bench.pool, routines, lambda event: None), None)
    except Denied as denied:
        raise Refusal("invalid_input", denied.message) from None
