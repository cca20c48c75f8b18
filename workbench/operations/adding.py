"""Adding cases to a stored task, for callers who have no folder."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from workbench.acceptance.extending import extended
from workbench.capabilities.live import plan_call
from workbench.errors import CapabilityError, Denied, Refusal
from workbench.fixtures.calls import Call, CallError
from workbench.fixtures.matching import CallSketch
from workbench.operations import agents
from workbench.operations.authoring import Prepared, active_routine, keep_task
from workbench.operations.recording import attest, case_from
from workbench.operations.traces import trace
from workbench.routines.freezing import freeze_task
from workbench.routines.task import Task
from workbench.values import NotJson, canonical, short
from workbench.workspace import Workspace

MAX_CALLS = 100
MAX_RECORDED_MB = 32


class Fixtures(Struct):
    calls: list[Call]


def extend(
    space: Workspace, name: str, cases: Sequence[Any] = (), contract: Mapping[str, Any] | None = None
) -> Prepared:
    """Prepare the active task with more cases, or parts of its contract replaced. Withheld cases carry over."""
    return keep_task(space, _extended(space, active_routine(space, name).task, cases, contract or {}))


def _extended(space: Workspace, task: Task, cases: Sequence[Any], contract: Mapping[str, Any]) -> Task:
    if space.actor != "agent":
        return extended(task, cases, contract)
    # Extended without the withheld cases, so that no refusal quotes one.
    document = extended(task.visible(), list(map(agents.as_interpretation, cases)), contract).document()
    names = {case["name"] for case in document["cases"]}
    for case in task.document()["cases"]:
        if case.get("withheld"):
            while case["name"] in names:
                case["name"] += "'"
            names.add(case["name"])
            document["cases"].append(case)
    try:
        return freeze_task(document)
    except Refusal:
        raise Refusal("invalid_task", "The new contract rejects a withheld case. Keep it as wide as it was.") from None


def task_with_run(space: Workspace, run: str, name: str | None, expected: Mapping[str, Any] | None) -> Task:
    kept = trace(space, run)
    old = active_routine(space, kept.name).task
    task = _extended(space, old, [case_from(kept.trace, old, name or f"run {short(kept.run)}", expected)], {})
    if len(task.cases) == len(old.cases):
        raise Refusal("invalid_input", f"{kept.name} already has that run as a case.")
    if space.actor != "agent":
        attest(space, kept.name, task.cases[-1], kept.trace)
    return task


def extend_with_run(
    space: Workspace, run: str, name: str | None = None, expected: Mapping[str, Any] | None = None
) -> Prepared:
    """Prepare the active task with a run as one more case. `expected` corrects the run's outcome."""
    return keep_task(space, task_with_run(space, run, name, expected))


def record_calls(space: Workspace, calls: Sequence[CallSketch], routine: str | None = None) -> Fixtures:
    """Make calls that only read, and give them as fixtures. A grant for named routines needs a `routine`."""
    if len(calls) > MAX_CALLS:
        raise Refusal("too_large", f"Record at most {MAX_CALLS} calls at once.")
    declared = active_routine(space, routine).contract.capabilities if routine else []
    fixtures, room = Fixtures([]), MAX_RECORDED_MB << 20
    for call in calls:
        try:
            canonical([call.name, call.input])
            plan = plan_call(space, routine if routine and call.name in declared else "", call.name, call.input)
            if plan.writes:
                raise Denied(
                    f"{call.name} could change something, so it cannot be recorded here. Write its fixture by hand."
                )
            fixtures.calls.append(Call(call.name, call.input, plan.carry_out()))
            room -= len(canonical(fixtures.calls[-1].result))
        except NotJson as error:
            raise Refusal("invalid_input", f"{error.describe('call')}.") from None
        except Denied as denial:
            raise Refusal("denied", denial.message) from None
        except CapabilityError as error:
            fixtures.calls.append(Call(call.name, call.input, error=CallError(error.code, error.message)))
        if room < 0:
            raise Refusal("too_large", f"Those calls give more than {MAX_RECORDED_MB} MB. Record smaller ones.")
    return fixtures
