"""Activating a passing version, undoing that, and pausing a routine."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from sqlalchemy import Connection

from workbench.acceptance.judge import shortfall
from workbench.acceptance.task_changes import weakenings
from workbench.base.json_values import short
from workbench.errors import Refusal
from workbench.operations import agent_limits
from workbench.operations.registry import Expect, Remote, RequiredExpect, Text, operation
from workbench.operations.status import folder_of, remember_folder
from workbench.operations.versions import evaluation_of, held_routine, keep_routine
from workbench.routines import activation, records
from workbench.routines.activation import Active, owned_state, view_of
from workbench.routines.folder import read_folder
from workbench.routines.routine import Routine
from workbench.routines.task import Task
from workbench.routines.version import CaseResult, Verdict
from workbench.workspace import Actor, Workspace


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


@operation(remote="activate", scope="author")
def activate(
    space: Workspace,
    version: Remote[Text],
    expect: Expect = None,
    *,
    accept_changed_cases: Remote[Annotated[bool, Meta(description="It has no effect for an agent.")]] = False,
) -> Active:
    """Make a passing version the active one. To replace one, name it as `expect`."""
    routine = held_routine(space, version)
    with space.store.write() as connection:
        return activate_in(space, connection, routine, expect, accept_changed_cases=accept_changed_cases)


def activate_in(
    space: Workspace,
    connection: Connection,
    routine: Routine,
    expect: str | None,
    actor: Actor | None = None,
    reason: str | None = None,
    accept_changed_cases: bool = False,
) -> Active:
    """Check that `routine` may become active, and activate it in the caller's transaction. Raises Refusal.

    Every activation goes through this function.
    """
    version = routine.version.id
    verdict = records.load_evaluation(connection, version, Verdict)
    evaluate = f"Run `workbench evaluate {short(version)}`"
    if verdict is None:
        raise Refusal("not_passing", f"Version {short(version)} has not been evaluated on this engine. {evaluate}.")
    if not verdict.passed:
        raise Refusal("not_passing", f"Version {short(version)} fails its cases. {evaluate} to see how.")
    if weak := shortfall(routine, verdict):
        raise Refusal(
            "weak_cases",
            f"Version {short(version)} passes, but {weak}. `workbench audit {short(version)}` shows what to add.",
        )
    state = activation.state_of(connection, space.project.id, routine.name)
    if expect is None and state.version == version:
        expect = version  # activating the active version again is no conflict
    activation.check_expected(connection, state, expect)
    if state.version == version:
        return Active(state.name, state.task, version)
    if space.actor == "agent":
        agent_limits.check_activation(connection, state, routine)
    elif not accept_changed_cases and state.task not in (None, routine.task.id):
        _check_cases_kept(records.load_task(connection, str(state.task)), routine.task)
    return activation.swap_in(connection, state, routine, actor or space.actor, reason)


@operation()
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
    if folder_of(space, routine.name) is None:
        remember_folder(space, Path(folder), routine.name)
    evaluation = evaluation_of(space, routine)
    project = space.project
    changed = False
    if evaluation.passed:
        with space.store.write() as connection:
            state = activation.state_of(connection, project.id, routine.name)
            changed = state.version != routine.version.id
            if changed:
                if not allow_undone:
                    activation.check_not_undone(connection, state, routine.version.id)
                activate_in(space, connection, routine, expect, accept_changed_cases=accept_changed_cases)
        remember_folder(space, Path(folder), routine.name)
    return Pushed(routine.name, routine.task.id, routine.version.id, evaluation.passed, changed, evaluation.cases)


def _check_cases_kept(old: Task, new: Task) -> None:
    if changes := weakenings(old, new):
        listed = "; ".join(changes[:20])
        if len(changes) > 20:
            listed += f"; and {len(changes) - 20} more"
        message = f"The new task asks less of {new.name}: {listed}. Repair the source instead."
        raise Refusal("cases_changed", message, {"changes": changes}).suggesting(
            "If the requirements did change, add {}.", accept_changed_cases=True
        )


@operation(remote="undo", scope="author")
def undo(space: Workspace, name: Remote[Text], expect: RequiredExpect = None) -> Active:
    """Restore the task and version that were active before `expect`, which must be active now."""
    project = space.project
    with space.store.write() as connection:
        state = owned_state(connection, project.id, name)
        if space.actor == "agent":
            agent_limits.check_undo(connection, state)
        return activation.undo(connection, state, expect, space.actor)


@operation(remote="pause", scope="author")
def pause(space: Workspace, name: Remote[Text]) -> Paused:
    """Refuse to run a routine until it is resumed, whichever version is active."""
    return _set_paused(space, name, True)


@operation(remote="resume", scope="author")
def resume(space: Workspace, name: Remote[Text]) -> Paused:
    """Let a paused routine run again. Only a person can resume what a person paused."""
    return _set_paused(space, name, False)


def _set_paused(space: Workspace, name: str, paused: bool) -> Paused:
    project = space.project
    with space.store.write() as connection:
        view = view_of(connection, project.id, name)
        if space.actor == "agent" and not paused:
            agent_limits.check_resume(connection, project.id, name)
        if view.received:
            view.change(connection, "pause" if paused else "resume", space.actor, paused=paused)
        else:
            activation.set_paused(connection, view.state, paused, space.actor)
    return Paused(name, paused or (view.received and view.state.paused))
