"""Comparing two versions: their source and tasks, and what they do when the kept runs are replayed."""

import os
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from sandboxes.outcomes import Errored
from workbench.acceptance.replay import RunChange, calls_dropped, replay_runs
from workbench.acceptance.task_changes import Changes, compare
from workbench.base.json_values import id_range
from workbench.errors import Refusal
from workbench.operations.registry import RemoteAs, Text, operation
from workbench.operations.sources import source_warning
from workbench.operations.status import folder_of
from workbench.operations.versions import active_routine, held_routine
from workbench.routines import activation, run_history
from workbench.routines.activation import sharer_of
from workbench.routines.folder import read_folder
from workbench.routines.routine import Routine, input_text
from workbench.routines.version import ENTRY
from workbench.workspace import Workspace


class Diff(Struct):
    name: str
    old: str
    new: str
    changes: Changes
    replayed: int
    changed_runs: list[RunChange]
    source_warnings: list[str]  # one for each version that may not run the source that it shows


@operation(remote="diff", scope="author", reads_only=True)
def diff(
    space: Workspace, first: Annotated[str | Path, RemoteAs("version", Text)], second: str | Path | None = None
) -> Diff:
    """Compare a version with the active one: source, contract, cases, capabilities, and real runs that change.

    With `second`, compare those two instead. Each is a folder, a version, or a name.
    """
    if second is not None:
        return diff_routines(space, find_routine(space, first), find_routine(space, second))
    new = find_routine(space, first)
    old = active_routine(space, new.name)
    by_name = space.reads_folders and first == new.name and not names_folder(space, first)
    if by_name and (folder := folder_of(space, new.name)):
        new = read_folder(folder, space.source_root())
    return diff_routines(space, old, new)


def diff_routines(space: Workspace, old: Routine, new: Routine) -> Diff:
    """Compare two routines, and replay the kept runs on both. For an agent, withheld cases are left out."""
    old = Routine(space.seen(old.task), old.version)
    new = Routine(space.seen(new.task), new.version)
    replayed = 0
    changed = []
    project = space.project
    with space.store.read() as connection:
        for kept in run_history.traced(connection, project.id, old.name):
            [before] = replay_runs(space.pool, old, [kept], old.task.mode)
            if isinstance(before.outcome, Errored) and before.outcome.code == "fixture_mismatch":
                continue  # recorded on a version that made other calls
            replayed += 1
            [checked_input] = new.checked_inputs([input_text(kept.trace.input)])
            if isinstance(checked_input, Refusal):
                changed.append(RunChange(kept.run, before, None, []))
                continue
            kept.trace.outcome = before.outcome
            [after] = replay_runs(space.pool, new, [kept], new.task.mode)
            dropped = calls_dropped(space.pool, old, new, kept.trace) if after.same else []
            if not after.same or after.calls != before.calls or dropped:
                changed.append(RunChange(kept.run, before, after, dropped))
    warnings = []
    for version in dict.fromkeys([old.version.id, new.version.id]):
        if warning := source_warning(space, version):
            warnings.append(warning)
    return Diff(new.name, old.version.id, new.version.id, compare(old, new), replayed, changed, warnings)


def names_folder(space: Workspace, reference: str | Path) -> bool:
    """Whether `reference` means a routine's folder, and not a name or a version."""
    return isinstance(reference, Path) or (space.reads_folders and os.path.isfile(Path(reference, ENTRY)))  # noqa: PTH113


def find_routine(space: Workspace, reference: str | Path) -> Routine:
    """The routine in a folder, or with a name or a version. If a folder has a routine's name, the folder is meant."""
    if names_folder(space, reference):
        return read_folder(Path(reference), space.source_root())
    project = space.project
    reference = str(reference)
    with space.store.read() as connection:
        named = activation.find_state(connection, project.id, reference) or sharer_of(connection, reference)
    if named or not id_range(reference, 64):
        return active_routine(space, reference)
    return held_routine(space, reference)
