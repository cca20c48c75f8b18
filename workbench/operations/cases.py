"""Making cases from real runs and calls, and adding them to a task."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from sandboxes.outcomes import Errored, Outcome
from workbench.acceptance.task_changes import extended
from workbench.base.documents import MB
from workbench.base.json_values import NotJson, canonical, encode, short
from workbench.capabilities.credentials import Masked, mask_credentials
from workbench.capabilities.live_calls import Write
from workbench.capabilities.permissions import check_accepted, is_open_to_agents, plan_call
from workbench.capabilities.provider import Plan
from workbench.capabilities.registry import reads_files
from workbench.errors import CapabilityError, Denied, Refusal
from workbench.fixtures.calls import Call, CallError, describe
from workbench.fixtures.matching import CallSketch
from workbench.fixtures.trace import Trace
from workbench.operations import agent_limits
from workbench.operations.live_runs import RunInProgress
from workbench.operations.registry import Remote, RemoteAs, Text, operation
from workbench.operations.status import known_folder
from workbench.operations.traces import trace
from workbench.operations.versions import Prepared, active_routine, keep_task, prepare
from workbench.routines import activation, allowances, records
from workbench.routines.folder import add_cases, read_folder, task_file
from workbench.routines.invocation import MAX_TRACE_MB
from workbench.routines.routine import Routine
from workbench.routines.task import Case, Expected, Task
from workbench.routines.task_checks import freeze_task, read_task
from workbench.workspace import Workspace

MAX_CALLS = 100
MAX_RECORDED_MB = 32


class Copied(Struct):
    """A piece of real data that was copied into a task file, and its size."""

    what: str
    bytes: int


class Frozen(Struct):
    """A run that was added to a task file as a case."""

    file: str
    case: str
    evidence: str
    expected: Expected
    copied: list[Copied]
    effects: list[str]  # the capabilities that it calls, other than to read files
    replaced: list[str]  # the fields whose credentials were replaced with made-up values


class Recorded(Struct):
    """A draft's live run. `frozen` is None if no case was added.

    That happens if the run was denied, or if it ended in an error and no expectation was given.
    """

    outcome: Outcome
    log: Sequence[str]
    writes: Sequence[Write]
    frozen: Frozen | None
    run: str | None  # its ID in the history, if it wrote
    note: str | None


@operation()
def freeze(
    space: Workspace,
    run: str,
    into: str | Path | None = None,
    *,
    name: str | None = None,
    expected: Mapping[str, Any] | None = None,
) -> Frozen:
    """Add a run to a task file as a case. It expects the run's outcome, unless `expected` corrects that."""
    kept = trace(space, run)
    file = task_file(Path(into) if into else known_folder(space, kept.name))
    task = read_task(file, draft=True)
    if task.name != kept.name:
        raise Refusal(
            "invalid_input", f"That run is of {kept.name}, but {file} is the task of {task.name}. Name the right one."
        )
    masked = mask_credentials(kept.trace, expected)
    case = _case_from(masked, task, name or f"run {short(kept.run)}")
    return _add_to_file(space, file, masked, case)


@operation()
def record(
    space: Workspace,
    folder: str | Path,
    input: Any = None,
    *,
    name: str | None = None,
    expected: Mapping[str, Any] | None = None,
    allow_effects: bool = False,
) -> Recorded:
    """Run a folder's draft live, under the project's grants, and add the run to its task file."""
    routine = read_folder(Path(folder), space.source_root(), draft=True)
    names = {case.name for case in routine.task.cases}
    if name in names:
        raise Refusal("invalid_input", f"A case is already named {name!r}. Give another name.")
    if not name:
        number = 1
        while f"recorded {number}" in names:
            number += 1
        name = f"recorded {number}"
    if expected is not None:  # check it now, since the run may do something that cannot be undone
        trial = {"name": name, "input": input, "expected": dict(expected)}
        freeze_task(routine.task.document() | {"cases": [trial]}, "The new case")
    space.ensure_project()
    with RunInProgress(space, routine, input, effects=allow_effects, draft=True) as running:
        outcome = running.drive()
        run = running.id if running.calls.writes else None
        recorded = Recorded(outcome, running.invocation.log, running.writes_to_report(), None, run, running.note)
        if isinstance(outcome, Errored) and (expected is None or outcome.code == "denied"):
            return recorded
        text = running.invocation.trace()
        if text is None:
            raise Refusal("too_large", f"The run's input and calls exceed {MAX_TRACE_MB} MB. Record a smaller one.")
        masked = mask_credentials(msgspec.json.decode(text, type=Trace), expected)
        case = _case_from(masked, routine.task, name)
        if expected is None:
            case["expected_by"] = "draft"
        recorded.frozen = _add_to_file(space, task_file(Path(folder)), masked, case)
    return recorded


def _case_from(masked: Masked, task: Task, name: str) -> dict[str, Any]:
    """The document of a case that repeats the run. Raises Refusal if the run gives no outcome to expect."""
    run = masked.trace
    if masked.expected is None and isinstance(run.outcome, Errored):
        cause = f"The run ended in the error {run.outcome.code}, which no case can expect."
        refusal = Refusal("invalid_input", f"{cause} Say what should have happened.")
        raise refusal.suggesting("For example, add {}.", expected={"output": 2})
    calls = run.calls
    if task.mode != "exact_calls":  # a repeated read needs only one fixture
        calls = list({encode(call): call for call in calls}.values())
    case = {"name": name, "origin": "recorded", "now": run.now, "seed": run.seed, "input": run.input}
    if calls:
        case["calls"] = msgspec.to_builtins(calls)
    if masked.expected is None:
        case["expected"] = msgspec.to_builtins(_observed(run))
    else:
        case["expected"] = dict(masked.expected)
    return case


def _observed(run: Trace) -> Expected:
    """The run's outcome, in the form in which a case expects it."""
    return msgspec.convert(msgspec.to_builtins(run.outcome), Expected)


def _attest(space: Workspace, routine: str, case: Case, run: Trace) -> None:
    """Note in the store that the case came from a real run."""
    observed = None if isinstance(run.outcome, Errored) else _observed(run)
    project = space.project
    with space.store.write() as connection:
        records.attest(connection, project.id, routine, case, observed)


def _add_to_file(space: Workspace, file: Path, masked: Masked, document: dict[str, Any]) -> Frozen:
    task = add_cases(file, document)
    case = task.cases[-1]
    _attest(space, task.name, case, masked.trace)
    with space.store.read() as connection:
        evidence = records.labels(connection, space.project.id, task)[-1]
    copied = [
        Copied("the input", len(encode(case.input))),
        *(Copied(describe(call.name, call.input), len(encode(call))) for call in case.calls),
        Copied("the expectation", len(encode(case.expected))),
    ]
    effects = sorted({call.name for call in case.calls if not reads_files(call.name)})
    return Frozen(str(file), case.name, evidence, case.expected, copied, effects, masked.fields)


@operation()
def extend(
    space: Workspace, name: str, cases: Sequence[Any] = (), contract: Mapping[str, Any] | None = None
) -> Prepared:
    """Prepare the active task with more cases, or parts of its contract replaced. Withheld cases are kept."""
    return keep_task(space, _extended(space, active_routine(space, name).task, cases, contract or {}))


@operation(remote="prepare", scope="author")
def prepare_or_extend(
    space: Workspace,
    task: Remote[dict[str, Any] | None] = None,
    name: Annotated[str | None, RemoteAs("extend", Text | None, default=None)] = None,
    cases: Remote[Sequence[dict[str, Any]]] = (),
    contract: Annotated[Mapping[str, Any] | None, RemoteAs("contract", dict[str, Any], default={})] = None,
) -> Prepared:
    """Freeze a task before you write its source. Give a whole `task`; or `extend` an active routine's task by name,
    with more `cases` or with parts of its `contract` replaced, which keeps all its cases, withheld ones too."""
    if name is not None and task is None:
        return extend(space, name, cases, contract)
    if task is None or name or cases or contract:
        raise Refusal("invalid_input", "Give either `task`, or `extend` with `cases` or `contract`.")
    return prepare(space, task)


def _extended(space: Workspace, task: Task, cases: Sequence[Any], contract: Mapping[str, Any]) -> Task:
    if space.actor != "agent":
        return extended(task, cases, contract)
    # Extended without the withheld cases, so that no refusal quotes one.
    visible = extended(task.visible(), list(map(agent_limits.as_interpretation, cases)), contract)
    document = visible.document()
    if task.visible().id != task.id:
        agent_limits.probe_contract(space, task.contract, visible.contract)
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
    """The active task, with a kept run as one more case. It is not stored. Raises Refusal if it has that case."""
    kept = trace(space, run)
    old = active_routine(space, kept.name).task
    masked = mask_credentials(kept.trace, expected)
    case = _case_from(masked, old, name or f"run {short(kept.run)}")
    task = _extended(space, old, [case], {})
    if len(task.cases) == len(old.cases):
        raise Refusal("invalid_input", f"{kept.name} already has that run as a case.")
    if space.actor != "agent":
        _attest(space, kept.name, task.cases[-1], masked.trace)
    return task


@operation(remote="freeze", scope="author")
def extend_with_run(
    space: Workspace,
    run: Remote[Text],
    name: Annotated[str | None, RemoteAs("case_name", Text | None, default=None)] = None,
    expected: Remote[Mapping[str, Any] | None] = None,
) -> Prepared:
    """Prepare the active task with a run as one more case. Give `expected` if its outcome was wrong. Then submit."""
    return keep_task(space, task_with_run(space, run, name, expected))


class Fixtures(Struct):
    calls: list[Call]


@operation(remote="record", scope="author", reads_only=True)
def record_calls(
    space: Workspace, calls: Remote[Sequence[CallSketch]], routine: Remote[Text | None] = None
) -> Fixtures:
    """Make real calls that only read, to get a case's `calls`. Name the `routine` if a grant is limited to it."""
    if len(calls) > MAX_CALLS:
        raise Refusal("too_large", f"Record at most {MAX_CALLS} calls at once.")
    named = active_routine(space, routine) if routine else None
    fixtures = Fixtures([])
    bytes_left = MAX_RECORDED_MB * MB
    for call in calls:
        try:
            canonical([call.name, call.input])
            result = _plan_read(space, named, call).carry_out()
            bytes_left -= len(canonical(result))
            fixtures.calls.append(Call(call.name, call.input, result))
        except NotJson as error:
            raise Refusal("invalid_input", f"{error.describe('call')}.") from None
        except Denied as denial:
            raise Refusal("denied", denial.message) from None
        except CapabilityError as error:
            fixtures.calls.append(Call(call.name, call.input, error=CallError(error.code, error.message)))
        if bytes_left < 0:
            raise Refusal("too_large", f"Those calls give more than {MAX_RECORDED_MB} MB. Record smaller ones.")
    return fixtures


def _plan_read(space: Workspace, routine: Routine | None, call: CallSketch) -> Plan:
    """Plan a call that only reads. Raises Denied for any other.

    If a grant is limited to named routines, an agent may use only what a person has accepted for `routine`.
    """
    if routine and call.name not in routine.contract.capabilities:
        routine = None
    plan = plan_call(space, routine.contract if routine else None, call.name, call.input)
    if plan.writes:
        raise Denied(f"{call.name} could change something, so it cannot be recorded here. Write its fixture by hand.")
    if routine and space.actor == "agent" and not is_open_to_agents(space, call.name, call.input):
        with space.store.read() as connection:
            approval = allowances.last_approval(connection, activation.State(space.project.id, routine.name))
        check_accepted(space, routine, approval, call.name, call.input)
    return plan
