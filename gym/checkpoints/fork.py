"""Forking: one checkpoint is played twice, once as it was and once with one thing changed."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from gym.checkpoints.file import Checkpoint, read_checkpoint
from gym.checkpoints.replay import plan_to_repeat
from gym.checkpoints.resume import check_step, play_or_stop, require_stop
from gym.episodes.changes import Change, Recast, Swap
from gym.episodes.events import CATALOG, Changed
from gym.episodes.mind_modules import borrowed_modules
from gym.episodes.plan import ForkChange, RunPlan, check_trust
from gym.episodes.result import Result
from gym.episodes.snapshot import records_of
from gym.episodes.stories import Difference, first_difference, story_of
from gym.kernel.ledger import Ledger
from gym.reports.pages import Side, unsaved_note, write_fork_page
from gym.runner import play_plan, with_fresh_minds
from gym.runs.execute import complete
from gym.runs.folders import RUNS, new_folder
from resident.minds.specs import Labels, MindLike, mind_spec
from workbench import Workbench
from workbench.errors import Refusal
from workbench.routines.routine import Routine


class Fork(Struct):
    episode: str
    seed: int
    checkpoint_digest: str
    step: int
    change: str
    restored: int  # records of the story that came from the checkpoint
    shared: int  # records of the story before the first difference, including the restored ones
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
    """Play a checkpoint to the end twice, with and without the `change`, and compare the two runs.

    With `at`, `checkpoint` is the folder of any run, which is first replayed as far as that step or mark.
    """
    given = minds or {}
    if at is None:
        found = read_checkpoint(Path(checkpoint), given, trust)
    else:
        found = _replay_until(bench, Ledger(checkpoint, CATALOG), at, runs, transport_mode, given, trust)
    folder = new_folder(runs, f"{found.plan.episode}-fork")
    plan = found.plan.with_transport(transport_mode)
    changed_plan = _with_change(bench, plan, change, found.point.step)
    with borrowed_modules(changed_plan.specs()) as modules:
        if modules:  # import once now, so that each side is a second import and both get the same transport
            with_fresh_minds(bench.pool, changed_plan, modules)

        def play(side: RunPlan, name: str) -> Result:
            side = replace(side, into=folder / name)
            return complete(play_plan(bench.pool, side, start=found.point, modules=modules))

        try:
            changed = play(changed_plan, "changed")  # first, since the change may be refused
        except Refusal:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        control = play(plan, "control")
    return _compare(found, control, changed, folder / "fork.html")


def _replay_until(
    bench: Workbench,
    ledger: Ledger,
    at: int | str,
    runs: str | Path,
    transport_mode: str | None,
    given: Mapping[str, MindLike],
    trust: bool,
) -> Checkpoint:
    check_step(at, 0)
    plan = replace(plan_to_repeat(ledger, given), stop_at=at, runs=runs).with_transport(transport_mode)
    if plan.change:
        raise Refusal("invalid_input", f"{ledger.folder} is a fork's changed branch. Fork the control instead.")
    # Kept replies are used only up to the fork. After it, both sides call the models, which needs trust.
    check_trust("The run", replace(plan, recall=False).powers(excluding=given), trust)
    with borrowed_modules(plan.specs()) as modules:
        stopped = require_stop(play_or_stop(bench, plan, None, modules=modules), at)
    found = read_checkpoint(Path(stopped.checkpoint), given, trust)
    return found._replace(plan=replace(found.plan, rules_changed=plan.rules_changed))


def _with_change(bench: Workbench, plan: RunPlan, change: Change, step: int) -> RunPlan:
    """Return the plan with the change, and pin what it needs. Only a swapped routine replaces a pinned one."""
    added: dict[str, Routine] = {}
    if isinstance(change, Swap):
        active = _pin_swapped(bench, plan, change.routine)
        added = {name: one for name, one in active.items() if name == change.routine or name not in plan.routines}
    elif isinstance(change, Recast):
        mind = Labels(plan.specs()).add(mind_spec(change.mind))
        change = Recast(change.who, mind)
        if missing := [name for name in mind.routines() if name not in plan.routines]:
            added = {name: one for name, one in bench.pin(*missing).routines.items() if name not in plan.routines}
    return replace(plan, change=ForkChange(step, change, added))


def _pin_swapped(bench: Workbench, plan: RunPlan, name: str) -> Mapping[str, Routine]:
    others = plan.routines.keys() - {plan.episode}
    if name not in others:
        known = ", ".join(sorted(others)) or "none"
        raise Refusal("invalid_input", f"{name!r} is not one of the run's minds and effectors. It has: {known}.")
    active = bench.pin(name).routines
    if active[name].version.id == plan.routines[name].version.id:
        raise Refusal("invalid_input", f"The active version of {name} is the checkpoint's own. Push another first.")
    return active


def _compare(found: Checkpoint, control: Result, changed: Result, page: Path) -> Fork:
    """Compare the two runs, and write the fork's `page`."""
    control_story = story_of(Ledger(control.ledger, CATALOG))
    changed_records = list(Ledger(changed.ledger, CATALOG))
    changed_story = story_of(changed_records)
    [what] = [record.event.what for record in changed_records if isinstance(record.event, Changed)]
    difference = first_difference(control_story, changed_story)
    restored = len(story_of(records_of(found.point.snapshot)))
    sides = [
        Side("control", control_story, control.digest, control.fidelity, control),
        Side("changed", changed_story, changed.digest, changed.fidelity, changed),
    ]
    try:
        write_fork_page(page, control.episode, f"After step {found.point.step}, {what}.", sides, restored)
    except OSError as error:
        changed.notes.append(unsaved_note(page, error))
    return Fork(
        episode=control.episode,
        seed=control.seed,
        checkpoint_digest=found.digest,
        step=found.point.step,
        change=what,
        restored=restored,
        shared=difference.position - 1 if difference else len(control_story),
        difference=difference,
        control=control,
        changed=changed,
        report=str(page) if page.exists() else None,
    )
