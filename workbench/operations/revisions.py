"""New versions that an author writes: a revision changes the requirements, and an improvement costs less."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct
from sqlalchemy import select

from workbench.acceptance.authors import Author, drafts, try_source
from workbench.acceptance.benefit import Benefit, measure
from workbench.acceptance.judge import case_jobs, packed_cases
from workbench.acceptance.replay import mode_for, trace_job
from workbench.acceptance.task_changes import extended, with_one_withheld
from workbench.base.instants import real_now_ms
from workbench.base.json_values import short
from workbench.capabilities.permissions import check_accepted
from workbench.errors import Denied, Refusal, WorkbenchError
from workbench.fixtures.calls import CallError
from workbench.operations.activation import activate_in
from workbench.operations.catalog import list_routines
from workbench.operations.diffs import diff_routines
from workbench.operations.registry import Remote, RemoteAs, RequiredExpect, Text, operation
from workbench.operations.status import folder_of
from workbench.operations.traces import DAY_MS
from workbench.operations.versions import active_routine, evaluation_of, held_routine, keep_routine
from workbench.routines import activation, allowances, run_history
from workbench.routines.activation import Active, owned_state
from workbench.routines.routine import Routine, load_routine
from workbench.routines.task import Task
from workbench.routines.version import ENTRY, CaseResult
from workbench.store import tables
from workbench.store.tables import staged
from workbench.workspace import Workspace

NO_AUTHOR = (
    "Start the command with --model ID or --author COMMAND, or set WORKBENCH_MODEL or WORKBENCH_AUTHOR."
    " In Python, pass `author`."
)
IN_USE_DAYS = 30
MAX_WORKLOAD_BYTES = 64 << 20


class Revised(Struct):
    """A revision. If it `passed`, the version is staged. `version` is None if no try passed the visible cases."""

    name: str
    base: str
    task: str
    version: str | None
    passed: bool
    tries: int
    withheld: list[str]
    problems: list[str]
    cases: list[CaseResult]


@operation()
def revise(
    space: Workspace,
    name: str,
    examples: Sequence[Any] = (),
    *,
    contract: Mapping[str, Any] | None = None,
    author: Author | None = None,
    tries: int = 3,
    expect: str | None = None,
) -> Revised:
    """Add examples, or replace parts of the contract such as `input_schema`, and stage a version that passes."""
    base = active_routine(space, name, expect)
    task = with_one_withheld(base.task, extended(base.task, examples, contract or {}))
    if task.id == base.task.id:
        raise Refusal("too_few_examples", "That adds nothing to the task. Give two new examples, or a changed schema.")
    return stage(space, base, task, author, tries)


def stage(space: Workspace, base: Routine, task: Task, author: Author | None, tries: int = 3) -> Revised:
    """Find a source that passes `task`, starting with that of `base`, and stage it."""
    name = base.name
    visible = task.visible()
    code = base.version.code
    packages = packages_of(space, base)
    draft = try_source(space.pool, visible, code.sources[ENTRY], code, packages, 0)
    if draft.problems:
        if author is None:
            raise Refusal("invalid_input", f"The source must change, and that needs an author. {NO_AUTHOR}")
        for draft in drafts(space.pool, author, "revise", visible, code, packages, tries):
            if not draft.problems:
                break
    withheld = [case.name for case in task.cases if case.withheld]
    if draft.problems or draft.routine is None:
        return Revised(name, base.version.id, task.id, None, False, draft.number, withheld, draft.problems, [])
    routine = draft.routine.for_task(task)
    keep_routine(space, routine)
    evaluation = evaluation_of(space, routine)
    project = space.project
    if evaluation.passed:
        with space.store.write() as connection:
            activation.stage(connection, activation.State(project.id, name), routine, base.version.id, space.actor)
    return Revised(
        name,
        base.version.id,
        task.id,
        routine.version.id,
        evaluation.passed,
        draft.number,
        withheld,
        [],
        evaluation.cases,
    )


def packages_of(space: Workspace, routine: Routine) -> Path | None:
    """The node_modules folder with a routine's packages, or None if it needs none. Raises Refusal if not installed."""
    needed = routine.version.code.packages()
    if not needed:
        return None
    root = Path(space.ensure_project().folder)
    folder = (folder_of(space, routine.name) or root).resolve()
    for place in [folder, *(parent for parent in folder.parents if parent.is_relative_to(root))]:
        if any((place / "node_modules" / package).exists() for package in needed):
            return place / "node_modules"
    raise Refusal("not_found", f"{routine.name} bundles {', '.join(needed)}. Install them with npm in {folder}.")


@operation(remote="apply", scope="admin")
def apply(
    space: Workspace,
    name: Remote[Text],
    expect: RequiredExpect = None,
    *,
    version: Annotated[str | None, RemoteAs("version", Text)] = None,
) -> Active:
    """Activate the staged revision, if it is `version` and was made from `expect`, which is active."""
    project = space.project
    with space.store.read() as connection:
        waiting = activation.staged_version(connection, owned_state(connection, project.id, name))
    if waiting:  # after an upgrade, it has no evaluation on this engine yet
        evaluation_of(space, held_routine(space, waiting))
    with space.store.write() as connection:
        state = owned_state(connection, project.id, name)
        activation.check_expected(connection, state, expect)
        row = connection.execute(select(staged).filter_by(project=project.id, name=name)).first()
        if row is None:
            raise Refusal("not_found", f"{name} has no staged revision. Make one with `workbench revise`.")
        if version is not None and not (version and row.version.startswith(version)):
            raise Refusal(
                "version_conflict", f"The staged revision is now {short(row.version)}. Look at it before you apply it."
            )
        if row.base != state.version:
            cause = f"The staged revision was made from {short(row.base)}, and {short(state.version)} is active now."
            raise Refusal("version_conflict", f"{cause} Revise again.")
        return activate_in(
            space, connection, load_routine(connection, row.version), expect, reason="a revision was applied"
        )


class Improved(Struct):
    """The result for one routine. `version` is the candidate that replaced the baseline, if one did."""

    name: str
    baseline: str
    version: str | None
    reason: str
    benefit: Benefit | None = None
    error: str | None = None  # in `improve_all`, the code of the error that stopped this routine


class Improvements(Struct):
    routines: list[Improved]


@operation()
def improve(space: Workspace, name: str, author: Author, *, tries: int = 3) -> Improved:
    """Ask for a source that behaves the same and costs less, and activate it if it does.

    The author sees the visible cases, and never a trace.
    """
    baseline = active_routine(space, name)
    result = Improved(name, baseline.version.id, None, "")
    if denial := _denial_of_kept_runs(space, baseline):
        result.reason = f"an improved version could not repeat the cases and kept runs. {denial}"
        return result
    packages = packages_of(space, baseline)
    for draft in drafts(space.pool, author, "improve", baseline.task.visible(), baseline.version.code, packages, tries):
        if draft.problems or draft.routine is None:
            result.reason = "the candidate fails the frozen cases"
            continue
        candidate = draft.routine.for_task(baseline.task)
        if objection := _objection(space, baseline, candidate):
            draft.problems.append(f"It was turned down: {objection}.")
            result.reason = objection
            continue
        keep_routine(space, candidate)
        if not evaluation_of(space, candidate).passed:
            result.reason = "the candidate fails a withheld case"
            break  # trying again would teach the author that case
        result.benefit = measure(space.pool, baseline, candidate, _workload(space, baseline))
        if result.benefit.wins:
            result.reason = str(result.benefit)
            with space.store.write() as connection:
                active = activate_in(space, connection, candidate, result.baseline, "improvement", result.reason)
            result.version = active.version
            break
        result.reason = f"no clear benefit: {result.benefit}"
        draft.problems.append(f"It was turned down: {result.reason}.")
    return result


@operation()
def improve_all(space: Workspace, author: Author, *, tries: int = 3) -> Improvements:
    """Try each of the project's own routines that has run in the last 30 days, unless it is paused or excluded."""
    project = space.project
    table = tables.runs
    recent = select(table.c.name).filter_by(project=project.id).where(table.c.at > real_now_ms() - IN_USE_DAYS * DAY_MS)
    with space.store.read() as connection:
        used = set(connection.scalars(recent.distinct()))
    results = []
    for routine in list_routines(space).routines:
        if routine.name in used and routine.version and not (routine.paused or routine.received):
            try:
                results.append(improve(space, routine.name, author, tries=tries))
            except WorkbenchError as error:
                if error.code == "invalid_input" and not results:  # the request is wrong, so all would fail
                    raise
                results.append(Improved(routine.name, routine.version, None, error.message, error=error.code))
    return Improvements(results)


def _denial_of_kept_runs(space: Workspace, baseline: Routine) -> str | None:
    """The denial that an improved version would get for a call in the cases or the kept runs, if there is one.

    No person chooses an improved version, so it may be allowed less than its baseline.
    """
    with space.store.read() as connection:
        state = activation.state_of(connection, space.project.id, baseline.name)
        if allowances.limiting_approval(connection, state):  # the baseline has the same limits
            return None
        approval = allowances.last_approval(connection, state)
        try:
            for case in baseline.task.cases:  # a withheld one may show a call that no person has accepted
                for call in case.calls:
                    check_accepted(space, baseline, approval, call.name, call.input)
            for kept in run_history.traced(connection, state.project, state.name):
                for call in kept.trace.calls:
                    if not isinstance(call.error, CallError):
                        check_accepted(space, baseline, approval, call.name, call.input)
        except Denied as denial:
            return denial.message
    return None


def _objection(space: Workspace, baseline: Routine, candidate: Routine) -> str | None:
    """Why the candidate cannot replace the baseline, or None if it can."""
    if candidate.program.javascript == baseline.program.javascript:
        return "the candidate is the same code"
    with space.store.read() as connection:
        if activation.undone_by(connection, activation.State(space.project.id, baseline.name), candidate.version.id):
            return "that candidate was undone before"
    changed = diff_routines(space, baseline, candidate).changed_runs
    disagreeing = sum(change.after is None or not change.after.same for change in changed)
    return f"the candidate disagrees with the baseline on {disagreeing} of the kept runs" if disagreeing else None


def _workload(space: Workspace, baseline: Routine) -> list[bytes]:
    """The jobs on which two versions are measured: the cases, and the kept runs that did not end in an error."""
    jobs = case_jobs(baseline, packed_cases(baseline.task))
    bytes_left = MAX_WORKLOAD_BYTES
    with space.store.read() as connection:
        for kept in run_history.traced(connection, space.project.id, baseline.name):
            if kept.trace.outcome.status == "error":
                continue
            job = trace_job(kept.trace, mode_for(kept.trace, baseline.task.mode))
            bytes_left -= len(job)
            if bytes_left > 0:
                jobs.append(job)
    return jobs
