"""Preparing a task, submitting and evaluating a version, and loading or storing one for the other operations."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct

from workbench.acceptance.judge import judge, judge_and_score
from workbench.operations import agent_limits
from workbench.operations.registry import Remote, RemoteAs, Text, operation
from workbench.operations.status import folder_of, remember_folder
from workbench.routines import activation, records
from workbench.routines.activation import active_state
from workbench.routines.compiler.build import compile_file, compile_text
from workbench.routines.folder import has_task_file, task_file
from workbench.routines.routine import Routine, load_routine
from workbench.routines.task import Task
from workbench.routines.task_checks import freeze_task, read_task
from workbench.routines.version import ENTRY, Evaluation
from workbench.workspace import Workspace


class Prepared(Struct):
    name: str
    task: str
    cases: int


class Submitted(Struct):
    name: str
    task: str
    version: str


@operation()
def prepare(space: Workspace, task: str | Path | Mapping[str, Any]) -> Prepared:
    """Freeze a task, given as a file, a routine's folder or a mapping."""
    amend = partial(agent_limits.as_interpretations, space) if space.actor == "agent" else None
    if isinstance(task, Mapping):
        return keep_task(space, freeze_task(dict(task), amend=amend))
    return keep_task(space, read_task(task_file(Path(task)), amend=amend))


def keep_task(space: Workspace, frozen: Task) -> Prepared:
    project = space.ensure_project()
    with space.store.write() as connection:
        records.keep(connection, project.id, frozen.name, frozen)
    return Prepared(frozen.name, frozen.id, frozen.case_count)


@operation(remote="submit", scope="author")
def submit(
    space: Workspace,
    task: Remote[Text],
    file: str | Path | None = None,
    *,
    source: Annotated[str | None, RemoteAs("source", str)] = None,
) -> Submitted:
    """Compile TypeScript into a version of a prepared task, without running it. `source` can import no file or package.

    Give either a `file` or its text as `source`.
    """
    if (file is None) == (source is None):
        raise TypeError("submit takes either a file or source=")
    project = space.project
    with space.store.read() as connection:
        frozen = records.load_task(connection, records.resolve(connection, project.id, "task", task))
    if file is None:
        version = compile_text(frozen, source or "")
    else:
        version = compile_file(frozen, Path(file), Path(project.folder))
    with space.store.write() as connection:
        records.keep(connection, project.id, frozen.name, version)
    if file is not None and Path(file).name == ENTRY:
        folder = Path(file).parent
        # An experiment in a temporary folder must not replace the folder that freeze and pull write to.
        if has_task_file(folder) and not folder_of(space, frozen.name):
            remember_folder(space, folder, frozen.name)
    return Submitted(frozen.name, frozen.id, version.id)


@operation(remote="evaluate", scope="author")
def evaluate(space: Workspace, version: Remote[Text]) -> Evaluation:
    """Run a version's frozen cases. A failing one shows its differences, calls, log and line. For an agent, withheld
    cases run once the others pass, and only a few times for each routine.

    The first final evaluation on an engine is kept, and returned from then on.
    """
    routine = held_routine(space, version)
    return _evaluation_for_agent(space, routine) if space.actor == "agent" else evaluation_of(space, routine)


def _evaluation_for_agent(space: Workspace, routine: Routine) -> Evaluation:
    """The withheld cases run only once the visible ones pass, and that costs a probe."""
    visible = routine.task.visible()
    if visible.id == routine.task.id:
        return evaluation_of(space, routine)
    with space.store.read() as connection:
        if kept := records.final_evaluation(connection, routine.version.id):
            return agent_limits.redacted(kept)
    evaluation = judge(space.pool, Routine(visible, routine.version))
    if not evaluation.passed:
        return evaluation
    agent_limits.probe(space, routine.name, "a version was evaluated", routine.version.id)
    return agent_limits.redacted(evaluation_of(space, routine))


def held_routine(space: Workspace, version: str) -> Routine:
    """One of the project's versions, by its ID or a prefix."""
    project = space.project
    with space.store.read() as connection:
        routine = load_routine(connection, records.resolve(connection, project.id, "version", version))
    agent_limits.check_not_held_out(space, routine)
    return routine


def active_routine(space: Workspace, name: str, expect: str | None = None) -> Routine:
    """The active version of one of the project's own routines, paused or not."""
    project = space.project
    with space.store.read() as connection:
        state, version = active_state(connection, project.id, name)
        if expect is not None:
            activation.check_expected(connection, state, expect)
        routine = load_routine(connection, version)
    agent_limits.check_not_held_out(space, routine)
    return routine


def keep_routine(space: Workspace, routine: Routine, doubt: str | None = None) -> None:
    """Store a routine, which also repairs its damaged records. `doubt` says why its source is not proved, if so."""
    project = space.ensure_project()
    with space.store.write() as connection:
        records.keep(connection, project.id, routine.name, routine.task)
        records.keep(connection, project.id, routine.name, routine.version, doubt)
        records.forget_damaged_evaluation(connection, routine.version.id)


def evaluation_of(space: Workspace, routine: Routine) -> Evaluation:
    """The final evaluation that is stored for this engine. If there is none, evaluate the routine and store that."""
    with space.store.read() as connection:
        if kept := records.final_evaluation(connection, routine.version.id):
            return kept
    evaluation = judge_and_score(space.pool, routine)
    with space.store.write() as connection:
        return records.keep_evaluation(connection, evaluation)
