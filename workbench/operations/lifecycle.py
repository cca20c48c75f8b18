"""Putting a passing version live, taking it back, and pausing it."""

from pathlib import Path

from msgspec import Struct
from sqlalchemy import Connection

from workbench.acceptance.weakening import weakenings
from workbench.errors import Refusal
from workbench.operations.authoring import evaluation_of, held_routine, keep_routine
from workbench.operations.drift import remember_folder
from workbench.routines import activation, records
from workbench.routines.activation import Active, State
from workbench.routines.evaluation import CaseResult, Verdict
from workbench.routines.folders import read_folder
from workbench.routines.routine import Routine
from workbench.routines.standing import owned_state, standing_of
from workbench.values import short
from workbench.workspace import Workspace


class Pushed(Struct):
    name: str
    task: str
    version: str
    passed: bool
    changed: bool
    cases: list[CaseResult]


class Paused(Struct):
    name: str
    paused: bool


def activate(
    space: Workspace, version: str, expect: str | None = None, *, accept_changed_cases: bool = False
) -> Active:
    """Make a passing version the active one, if `expect` is what is active now."""
    routine, project = held_routine(space, version), space.project
    with space.store.write() as connection:
        verdict = records.load_evaluation(connection, routine.version.id, Verdict)
        if not (verdict and verdict.passed):
            cause = "fails its cases" if verdict else "has not been evaluated on this engine"
            advice = f"Run `workbench evaluate {short(routine.version.id)}`{' to see how' if verdict else ''}."
            raise Refusal("not_passing", f"Version {short(routine.version.id)} {cause}. {advice}")
        state = activation.state_of(connection, project.id, routine.name)
        if state.version == routine.version.id:
            activation.check_expected(connection, state, state.version if expect is None else expect)
            return Active(state.name, state.task, state.version)
        _check_replacement(connection, state, routine, expect, accept_changed_cases)
        return activation.swap_in(connection, state, routine, space.actor)


def push(
    space: Workspace,
    folder: str | Path,
    expect: str | None = None,
    *,
    accept_changed_cases: bool = False,
    allow_undone: bool = False,
) -> Pushed:
    """Prepare, submit, evaluate and, if it passes, activate the routine in `folder`."""
    routine = read_folder(Path(folder), space.source_root())
    keep_routine(space, routine)
    remember_folder(space, Path(folder), routine.name)
    evaluation, project = evaluation_of(space, routine), space.project
    changed = False
    if evaluation.passed:
        with space.store.write() as connection:
            state = activation.state_of(connection, project.id, routine.name)
            if changed := state.version != routine.version.id:
                if not allow_undone:
                    _check_not_undone(connection, state, routine.version.id)
                _check_replacement(connection, state, routine, expect, accept_changed_cases)
                activation.swap_in(connection, state, routine, space.actor)
    return Pushed(routine.name, routine.task.id, routine.version.id, evaluation.passed, changed, evaluation.cases)


def _check_replacement(
    connection: Connection, state: State, routine: Routine, expect: str | None, accepted: bool
) -> None:
    activation.check_expected(connection, state, expect)
    if accepted or state.task in (None, routine.task.id):
        return
    if changes := weakenings(records.load_task(connection, str(state.task)), routine.task):
        listed = "; ".join(changes[:20]) + (f"; and {len(changes) - 20} more" if len(changes) > 20 else "")
        advice = "Repair the source instead, or add --accept-changed-cases if the requirements did change."
        raise Refusal(
            "cases_changed", f"The new task asks less of {state.name}: {listed}. {advice}", {"changes": changes}
        )


def _check_not_undone(connection: Connection, state: State, version: str) -> None:
    if activation.was_undone(connection, state, version):
        advice = "Change the routine, or add --allow-undone to bring it back."
        raise Refusal("undone", f"Version {short(version)} of {state.name} was undone. {advice}")


def undo(space: Workspace, name: str, expect: str | None = None) -> Active:
    """Restore the task and version that were active before `expect`, which must be active now."""
    project = space.project
    with space.store.write() as connection:
        return activation.undo(connection, owned_state(connection, project.id, name), expect, space.actor)


def pause(space: Workspace, name: str) -> Paused:
    """Refuse to run a routine until it is resumed, whichever version is active."""
    return _set_paused(space, name, True)


def resume(space: Workspace, name: str) -> Paused:
    return _set_paused(space, name, False)


def _set_paused(space: Workspace, name: str, paused: bool) -> Paused:
    project = space.project
    with space.store.write() as connection:
        standing = standing_of(connection, project.id, name)
        if standing.received:
            standing.change(connection, "pause" if paused else "resume", space.actor, paused=paused)
        else:
            activation.set_paused(connection, standing.state, paused, space.actor)
    return Paused(name, paused or (standing.received and standing.state.paused))
