"""Checking a live call before it is made: its input, its grant and, for an agent's version, a person's acceptance."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from workbench.base.json_values import preview, short
from workbench.base.redaction import redacted
from workbench.capabilities import grants, registry
from workbench.capabilities.provider import Capability, Grant, LiveCall, Need, Plan, Provider
from workbench.capabilities.secrets import Secrets
from workbench.errors import CapabilityError, Denied
from workbench.fixtures.calls import Call
from workbench.routines import allowances, records
from workbench.routines.routine import Approval, Routine
from workbench.routines.task import Contract
from workbench.workspace import Workspace

MAX_REMEMBERED_TASKS = 64
MAX_MESSAGE_LENGTH = 2000
NOT_ACCEPTED = "No person has accepted"  # begins the message of such a denial


def plan_call(space: Workspace, caller: Contract | None, name: str, call_input: Any) -> Plan:
    """Check a call's input and grant, and return its plan. Raises CapabilityError, or Denied.

    Without a `caller`, only a grant to every routine counts.
    """
    if bound := space.capabilities.get(name):
        return Plan(preview(call_input), name not in space.read_only, partial(bound, call_input))
    found = registry.find(name)
    if not found:
        raise Denied(f"Nothing provides {name} here. A Python program can bind it with Workbench.bind.")
    provider, capability = found
    checked = _checked_input(capability, call_input)
    if provider.grant:
        routine = caller.name if caller else None
        grant, secrets = grants.granted(space, routine, provider.grant, provider.need(name, checked))
    else:
        grant = None
        secrets = Secrets([], name)
    plan = provider.plan(LiveCall(space, caller, name, checked, grant, secrets))
    return Plan(plan.target, plan.writes, partial(_carry_out_without_secrets, plan, grant, secrets))


def _checked_input(capability: Capability, call_input: Any) -> Any:
    try:
        return msgspec.convert(call_input, capability.input)
    except msgspec.ValidationError as error:
        fields = ", ".join(capability.input.__struct_encode_fields__)
        raise CapabilityError("invalid_input", f"{error}. It takes {fields}.") from None


def _carry_out_without_secrets(plan: Plan, grant: Grant | None, secrets: Secrets) -> Any:
    try:
        return secrets.scrub(plan.carry_out())
    except CapabilityError as error:
        message = redacted(secrets.scrub(error.message), grant.credentials() if grant else ())
        error.message = message[-MAX_MESSAGE_LENGTH:]  # cut last, since a part of a secret would not be recognised
        raise error from None


def plan_run_call(space: Workspace, routine: Routine, name: str, call_input: Any) -> Plan:
    """Plan a call of a running routine. If no person chose its version, the call must also have been accepted."""
    plan = plan_call(space, routine.contract, name, call_input)
    approval = routine.limited_to
    if approval is None:
        return plan
    agents_own = approval.version is None and approval.owner == space.project.id
    if not (agents_own and is_open_to_agents(space, name, call_input)):
        check_accepted(space, routine, approval, name, call_input)
    return plan


def is_open_to_agents(space: Workspace, name: str, call_input: Any) -> bool:
    """Whether an agent can make the call without a routine: it only reads, and is granted to every routine."""
    try:
        return not plan_call(space, None, name, call_input).writes
    except Denied:
        return False


def check_accepted(space: Workspace, routine: Routine, approval: Approval, name: str, call_input: Any) -> None:
    """Raises Denied unless a person has accepted the call. The message gives the command that accepts it."""
    access = _access_of(name, call_input)
    if access not in accepted_access(space, routine.name, approval):
        command = f"workbench accept {routine.name} --expect {short(routine.version.id)} --allow {shlex.quote(access)}"
        raise Denied(
            f"{NOT_ACCEPTED} {access} for {routine.name}, and agents may use only what is accepted."
            f" Ask a person to look at it, and to run: {command}"
        )


def accepted_access(space: Workspace, routine: str, approval: Approval) -> set[str]:
    """What a person has accepted for the routine, through the approved task or with `workbench accept --allow`."""
    with space.store.read() as connection:
        added = allowances.allowed(connection, space.project.id, routine, approval.owner)
    if approval.task is None:
        return added
    return added | _access_in_task(space, approval.task)


def _access_in_task(space: Workspace, task_id: str) -> set[str]:
    """What the task's contract and visible cases use. If withheld cases counted, a denial would reveal them."""
    if (found := space.access_by_task.get(task_id)) is not None:
        return found
    with space.store.read() as connection:
        task = records.load_task(connection, task_id).visible()
    found = {_access_of(call.name, call.input) for case in task.cases for call in case.calls}
    found.update(filter(_is_accepted_by_name, task.contract.capabilities))
    if len(space.access_by_task) >= MAX_REMEMBERED_TASKS:
        space.access_by_task.clear()
    space.access_by_task[task_id] = found
    return found


def _is_accepted_by_name(name: str) -> bool:
    """Whether the name alone says what a call reaches. That is so for a bound function and for an MCP tool."""
    found = registry.find(name)
    return found is None or name not in found[0].capabilities


def _access_of(name: str, call_input: Any) -> str:
    """What a person must accept: KIND:GRANT:RIGHT, or else the capability's name."""
    found = registry.find(name)
    if found is None or _is_accepted_by_name(name):
        return name
    provider, capability = found
    need = _need_of(provider, capability, name, call_input)
    if need is None:
        return name
    kind = provider.grant.kind() if provider.grant else name.partition(".")[0]
    return f"{kind}:{need.grant}:{need.right}"


def _need_of(provider: Provider, capability: Capability, name: str, call_input: Any) -> Need | None:
    """What the call needs of a grant, or None if the provider would refuse its input."""
    with suppress(CapabilityError):
        return provider.need(name, _checked_input(capability, call_input))
    return None


def missing_grants(space: Workspace, contract: Contract, fixtures: Sequence[Call]) -> Iterator[str]:
    """A message for each grant that a routine's contract and fixtures need and the project lacks, with the remedy."""
    for name in contract.capabilities:
        found = registry.find(name)
        if found is None or name in space.capabilities:
            continue
        provider, capability = found
        if provider.grant is None:
            continue
        inputs = [call.input for call in fixtures if call.name == name]
        if _is_accepted_by_name(name):
            inputs = [None]
        needs = set(filter(None, (_need_of(provider, capability, name, given) for given in inputs)))
        for need in sorted(needs):
            if denial := _denial(space, contract, provider.grant, need):
                yield denial
        if not needs and (lack := _lack_of_any_grant(space, contract, provider.grant, capability.right)):
            yield f"It declares {name}, and {lack}"


def _lack_of_any_grant(space: Workspace, contract: Contract, grant_type: type[Grant], right: str) -> str | None:
    """Why no grant of this kind gives the right, or None. It is for a capability that no fixture shows in use."""
    kind = grant_type.kind()
    with space.store.read() as connection:
        names = [grant.name for grant in grants.listed(connection, space.project.id) if grant.kind() == kind]
    if not names:
        return f"this project has no {kind} grant. See `workbench grant {kind} --help`."
    denials = [_denial(space, contract, grant_type, Need(name, right)) for name in names]
    return f"no {kind} grant allows that. {denials[0]}" if all(denials) else None


def _denial(space: Workspace, contract: Contract, grant_type: type[Grant], need: Need) -> str | None:
    try:
        grants.granted(space, contract.name, grant_type, need)
    except Denied as denial:
        return denial.message
    return None
