"""Checking what a user wrote as a task, and freezing it into canonical bytes."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import UNSET

from workbench.base.documents import check_size, read_document
from workbench.base.garbage_collector import uncollected
from workbench.base.instants import instant_ms, instant_text
from workbench.base.json_values import NotJson, canonical
from workbench.capabilities.registry import reads_files
from workbench.errors import Refusal
from workbench.fixtures import calls
from workbench.routines.task import (
    DEFAULT_LIMITS,
    Case,
    Contract,
    ContractSchema,
    Expected,
    Kind,
    Origin,
    Requirements,
    Side,
    Status,
    Task,
)

Amend = Callable[[Requirements], None]
MAX_TASK_MB = 64
MAX_CASES = 100_000
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
CAPABILITY = re.compile(r"[\w-]+(\.[\w/-]+)+", re.ASCII)
# For each status, the fields that an expectation must have, and those that it may have.
FIELDS = {
    "completed": ({"output"}, set()),
    "not_applicable": (set(), {"reason"}),
    "needs_agent": (set[str](), {"reason", "context"}),
    "failed": ({"code"}, {"message"}),
}
# For messages: the fields or values that each key takes.
CHOICES = {
    "": ("contract", "evaluation", "cases"),
    "contract": Contract.__struct_fields__,
    "kind": get_args(Kind),
    "limits": DEFAULT_LIMITS.__struct_fields__,
    "evaluation": get_args(calls.Mode),
    "cases": Case.__struct_fields__,
    "origin": get_args(Origin),
    "calls": calls.Call.__struct_fields__,
    "error": calls.CallError.__struct_fields__,
    "expected": Expected.__struct_fields__,
    "status": get_args(Status),
}
TYPE_NAMES = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "empty",
}


@uncollected()
def read_task(path: Path, draft: bool = False, amend: Amend | None = None) -> Task:
    return freeze_task(read_document(path, "invalid_task", MAX_TASK_MB), str(path), draft, amend)


@uncollected()
def freeze_task(document: Any, source: str = "The task", draft: bool = False, amend: Amend | None = None) -> Task:
    """Check a task document, and make a Task of it. Raises Refusal: invalid_task or too_large.

    A `draft` may have no case yet. `amend` edits the requirements after they are checked.
    """
    if isinstance(document, dict) and document.get("cases") is None and (draft or "cases" in document):
        document = document | {"cases": []}
    requirements = _parse(document, source)
    if not requirements.cases and not draft:
        advice = "Write one, or use `workbench record`; for an episode, `gym record`."
        raise Refusal("invalid_task", f"{source}: a task needs at least one case. {advice}")
    if problem := next(_problems(requirements), None):
        raise Refusal("invalid_task", f"{source}: {problem}.")
    contract = requirements.contract
    contract.capabilities = sorted(set(contract.capabilities))
    contract.uses = sorted(set(contract.uses))
    for field in msgspec.structs.fields(contract):  # msgspec omits a default only when it is the same object
        if getattr(contract, field.name) == field.default:
            setattr(contract, field.name, field.default)
    for case in requirements.cases:
        if case.now:
            case.now = instant_text(instant_ms(case.now))
    if amend:
        amend(requirements)
    # Format 2 added `kind`. A task without one stays at format 1, and so keeps its ID.
    return Task(canonical(msgspec.to_builtins(requirements) | {"format": 1 if contract.kind == "routine" else 2}))


def _parse(document: Any, source: str) -> Requirements:
    cases = document.get("cases") if isinstance(document, dict) else None
    if isinstance(cases, list) and len(cases) > MAX_CASES:
        raise Refusal("too_large", f"{source} has more than {MAX_CASES:,} cases. Keep fewer, or split the routine.")
    try:
        text = canonical(document)
        check_size(len(text), MAX_TASK_MB, source)
        return msgspec.json.decode(text, type=Requirements)
    except NotJson as error:
        raise Refusal(error.code("invalid_task"), f"{source}: {error.describe('$')}.") from None
    except msgspec.ValidationError as error:
        raise Refusal("invalid_task", f"{source}: {_reworded(str(error))}") from None


def _problems(requirements: Requirements) -> Iterator[str]:
    contract, mode = requirements.contract, requirements.evaluation
    yield from _contract_problems(contract, mode)
    names = set()
    for case in requirements.cases:
        if case.name in names:
            yield f"two cases are named {case.name!r}: rename one"
        names.add(case.name)
        for problem in _case_problems(case, contract, mode):
            yield f"in case {case.name!r}, {problem}"
    completed = [case for case in requirements.cases if case.expected.output is not UNSET]
    yield from _schema_problems(contract, "input", {case.name: case.input for case in requirements.cases})
    yield from _schema_problems(contract, "output", {case.name: case.expected.output for case in completed})


def _schema_problems(contract: Contract, side: Side, values: dict[str, Any]) -> Iterator[str]:
    schema = ContractSchema(contract, side)
    if fault := schema.fault():
        yield fault
    for name, problem in zip(values, schema.problems(list(values.values())), strict=True):
        if problem:
            yield f"in case {name!r}, {problem}. Correct the case or the {side}_schema"


def _contract_problems(contract: Contract, mode: calls.Mode) -> Iterator[str]:
    for name in [contract.name, *contract.uses]:
        if not NAME.fullmatch(name):
            yield f"{name!r} cannot name a routine: use up to 100 ASCII letters, digits, dots, dashes and underscores"
    if "\0" in contract.description or len(contract.description) > 10_000:
        yield "the description must be plain text of up to 10,000 characters"
    for name in contract.capabilities:
        if not CAPABILITY.fullmatch(name):
            yield f"{name!r} cannot name a capability: use a dotted name, such as files.read"
        if mode == "read_only_behavior" and not reads_files(name):
            yield f"read_only_behavior allows only reads of files, such as files.read: use exact_calls for {name}"


def _case_problems(case: Case, contract: Contract, mode: calls.Mode) -> Iterator[str]:
    yield from _expectation_problems(case.expected)
    yield from calls.problems(case.calls, mode, contract.capabilities)
    if mode == "exact_calls" and len(case.calls) > contract.limits.calls:
        yield f"there are more calls than the limit of {contract.limits.calls}: raise limits.calls"
    try:
        if case.now is not None:
            instant_text(instant_ms(case.now))
    except (msgspec.ValidationError, OverflowError):
        yield f"`now` is {case.now!r}: write an instant with its offset, such as 2026-03-01T09:00:00Z"


def _expectation_problems(expected: Expected) -> Iterator[str]:
    required, optional = FIELDS[expected.status]
    given = {name for name in ("output", "reason", "code", "message") if getattr(expected, name) is not UNSET}
    if expected.context is not None:
        given.add("context")
    for name in sorted(given - required - optional):
        yield f"the status {expected.status} has no `{name}`: remove it, or change the status"
    for name in required - given:
        yield f"the status {expected.status} needs `{name}` in the expectation"


def _reworded(message: str) -> str:
    """Rewrite the message of msgspec's ValidationError, so that it gives the place, the fault and the next step."""
    fault, place = message, "$"
    if " - at `$" in message:
        fault, _, place = message.removesuffix("`").rpartition(" - at `")
    if fault == "Invalid enum value 'error'":
        return f"{place} is `error`. No case can expect that: have the routine call host.fail, and expect `failed`."
    choices = CHOICES.get(re.sub(r"^.*[$.]|\[\d+\]$", "", place))
    advice = f"It takes {', '.join(choices)}." if choices else "Correct it."
    if place == "$":
        place = "it"
    if types := re.fullmatch(r"Expected `([\w |]+)`, got `(\w+)`", fault):
        wanted = " or ".join(TYPE_NAMES.get(kind, kind) for kind in types[1].split(" | ") if kind != "null")
        if wanted == "text" and types[2] in ("int", "float", "bool") and not choices:
            advice = "Put it in quotes."
        if place.endswith("_schema"):
            wanted, advice = "a JSON Schema", 'Write one such as {"type": "string"}, or {} for any value.'
        return f"{place} is {TYPE_NAMES.get(types[2], types[2])}, and must be {wanted}. {advice}"
    if field := re.fullmatch(r"Object (missing required|contains unknown) field (`.*`)", fault, re.DOTALL):
        return f"{place} {'needs' if field[1] == 'missing required' else 'cannot have'} {field[2]}. {advice}"
    if fault.startswith("Invalid enum value "):
        return f"{place} cannot be {fault.removeprefix('Invalid enum value ')}. {advice}"
    return f"{place}: {fault}. {advice}"
