"""Replacing a version with one that behaves the same and costs less."""

from msgspec import Struct
from sqlalchemy import select

from workbench.acceptance.benefit import Benefit, measure
from workbench.acceptance.drafting import drafts
from workbench.acceptance.judging import case_jobs, packed_cases
from workbench.acceptance.replaying import mode_for, trace_job
from workbench.authors import Author
from workbench.capabilities.providers import check_accepted
from workbench.errors import Denied, WorkbenchError
from workbench.fixtures.calls import CallError
from workbench.instants import real_now_ms
from workbench.operations.authoring import active_routine, evaluation_of, keep_routine
from workbench.operations.catalog import list_routines
from workbench.operations.diffing import diff_routines
from workbench.operations.lifecycle import activate_in
from workbench.operations.revising import packages_of
from workbench.operations.traces import DAY_MS
from workbench.routines import activation, allowances, runs
from workbench.routines.routine import Routine
from workbench.store import tables
from workbench.workspace import Workspace

IN_USE_DAYS = 30
MAX_WORKLOAD_BYTES = 64 << 20


class Improved(Struct):
    """`version` is the candidate that replaced the baseline, if one did."""

    name: str
    baseline: str
    version: str | None
    reason: str
    benefit: Benefit | None = None
    error: str | None = None  # among several routines, the code of what stopped this one


class Improvements(Struct):
    routines: list[Improved]


def improve(space: Workspace, name: str, author: Author, *, tries: int = 3) -> Improved:
    """Ask for a cheaper source. The author sees the visible cases, and never a trace."""
    baseline = active_routine(space, name)
    result, code = Improved(name, baseline.version.id, None, ""), baseline.version.code
    if denial := _denial_of_kept_runs(space, baseline):
        result.reason = f"an improved version could not repeat the kept runs. {denial}"
        return result
    for draft in drafts(
        space.pool, author, "improve", baseline.task.visible(), code, packages_of(space, baseline), tries
    ):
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
        result.reason = f"{'' if result.benefit.wins else 'no clear benefit: '}{result.benefit}"
        if result.benefit.wins:
            with space.store.write() as connection:
                active = activate_in(space, connection, candidate, result.baseline, "improvement", result.reason)
            result.version = active.version
            break
        draft.problems.append(f"It was turned down: {result.reason}.")
    return result


def improve_all(space: Workspace, author: Author, *, tries: int = 3) -> Improvements:
    """Try each of the project's own routines that has run in the last 30 days, unless it is paused or excluded."""
    project, table = space.project, tables.runs
    recent = select(table.c.name).filter_by(project=project.id).where(table.c.at > real_now_ms() - IN_USE_DAYS * DAY_MS)
    with space.store.read() as connection:
        used = set(connection.scalars(recent.distinct()))
    results = []
    for routine in list_routines(space).routines:
        if routine.name in used and routine.version and not (routine.paused or routine.received):
            try:
                results.append(improve(space, routine.name, author, tries=tries))
            except WorkbenchError as error:
                if error.code == "invalid_input" and not results:  # about the request, and so about every routine
                    raise
                results.append(Improved(routine.name, routine.version, None, error.message, error=error.code))
    return Improvements(results)


def _denial_of_kept_runs(space: Workspace, baseline: Routine) -> str | None:
    """No person chooses an improved version, so it may reach less than its baseline does."""
    with space.store.read() as connection:
        state = activation.state_of(connection, space.project.id, baseline.name)
        if allowances.limiting_approval(connection, state):  # the baseline has the same limits
            return None
        approval = allowances.last_approval(connection, state)
        try:
            for kept in runs.traced(connection, state.project, state.name):
                for call in kept.trace.calls:
                    if not isinstance(call.error, CallError):
                        check_accepted(space, baseline, approval, call.name, call.input)
        except Denied as denial:
            return denial.message
    return None


def _objection(space: Workspace, baseline: Routine, candidate: Routine) -> str | None:
    if candidate.program.javascript == baseline.program.javascript:
        return "the candidate is the same code"
    with space.store.read() as connection:
        if activation.undone_by(connection, activation.State(space.project.id, baseline.name), candidate.version.id):
            return "that candidate was undone before"
    changed = diff_routines(space, baseline, candidate).changed_runs
    disagreeing = sum(change.after is None or not change.after.same for change in changed)
    return f"the candidate disagrees with the baseline on {disagreeing} of the kept runs" if disagreeing else None


def _workload(space: Workspace, baseline: Routine) -> list[bytes]:
    jobs, room = case_jobs(baseline, packed_cases(baseline.task)), MAX_WORKLOAD_BYTES
    with space.store.read() as connection:
        for kept in runs.traced(connection, space.project.id, baseline.name):
            job = trace_job(kept.trace, mode_for(kept.trace, baseline.task.mode))
            if kept.trace.outcome.status != "error" and (room := room - len(job)) > 0:
                jobs.append(job)
    return jobs
