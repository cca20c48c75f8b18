"""Adding cases to a stored task, for callers who have no folder."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.acceptance.extending import extended
from workbench.capabilities.credentials import mask_credentials
from workbench.errors import Refusal
from workbench.operations import agents
from workbench.operations.authoring import Prepared, active_routine, keep_task
from workbench.operations.recording import attest, case_from
from workbench.operations.traces import trace
from workbench.routines.freezing import freeze_task
from workbench.routines.task import Task
from workbench.values import short
from workbench.workspace import Workspace


def extend(
    space: Workspace, name: str, cases: Sequence[Any] = (), contract: Mapping[str, Any] | None = None
) -> Prepared:
    """Prepare the active task with more cases, or parts of its contract replaced. Withheld cases carry over."""
    return keep_task(space, _extended(space, active_routine(space, name).task, cases, contract or {}))


def _extended(space: Workspace, task: Task, cases: Sequence[Any], contract: Mapping[str, Any]) -> Task:
    if space.actor != "agent":
        return extended(task, cases, contract)
    # Extended without the withheld cases, so that no refusal quotes one.
    visible = extended(task.visible(), list(map(agents.as_interpretation, cases)), contract)
    document = visible.document()
    if task.visible().id != task.id:
        agents.probe_contract(space, task.contract, visible.contract)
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
    made = mask_credentials(kept.trace, expected)
    task = _extended(space, old, [case_from(made.trace, old, name or f"run {short(kept.run)}", made.expected)], {})
    if len(task.cases) == len(old.cases):
        raise Refusal("invalid_input", f"{kept.name} already has that run as a case.")
    if space.actor != "agent":
        attest(space, kept.name, task.cases[-1], made.trace)
    return task


def extend_with_run(
    space: Workspace, run: str, name: str | None = None, expected: Mapping[str, Any] | None = None
) -> Prepared:
    """Prepare the active task with a run as one more case. `expected` corrects the run's outcome."""
    return keep_task(space, task_with_run(space, run, name, expected))
