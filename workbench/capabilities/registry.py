"""Finding the provider of a call, and keeping an agent's version to what a person has accepted."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from workbench.base.json_values import preview, short
from workbench.capabilities import files
from workbench.capabilities.provider import Plan
from workbench.errors import CapabilityError, Denied
from workbench.routines import allowances, records
from workbench.routines.routine import Approval, Routine
from workbench.workspace import Workspace

MAX_REMEMBERED_TASKS = 64
NOT_ACCEPTED = "No person has accepted"  # begins the message of such a denial


class Provider(NamedTuple):
    """`access` says what a call reaches and how, as KIND:GRANT:RIGHT, from the capability's name and the input.

    It is None where the name says it all, so that a contract which declares the name has accepted every call to it.
    """

    plan: Callable[[Workspace, str, str, Any], Plan]
    access: Callable[[str, Any], str] | None


def _provider(name: str) -> Provider | None:
    if name in files.VERBS:
        return Provider(files.plan, files.access)
    # These two import their clients, which most runs do not need.
    if name == "http.request":
        from workbench.capabilities import http

        return Provider(http.plan, http.access)
    if name.startswith("mcp."):
        from workbench.capabilities import mcp

        return Provider(mcp.plan, None)  # the name says which tool of which server
    return None


def plan_call(space: Workspace, routine: str, name: str, call_input: Any) -> Plan:
    """Raises CapabilityError, or Denied."""
    if bound := space.capabilities.get(name):
        return Plan(preview(call_input), name not in space.read_only, partial(bound, call_input))
    if provider := _provider(name):
        return provider.plan(space, routine, name, call_input)
    raise Denied(f"Nothing provides {name} here. A Python program can bind it with Workbench.bind.")


def plan_run_call(space: Workspace, routine: Routine, name: str, call_input: Any) -> Plan:
    """A call that a running routine makes."""
    plan, approval = plan_call(space, routine.name, name, call_input), routine.limited_to
    if approval is None:
        return plan
    agents_own = approval.version is None and approval.owner == space.project.id
    if not (agents_own and is_open_to_agents(space, name, call_input)):
        check_accepted(space, routine, approval, name, call_input)
    return plan


def is_open_to_agents(space: Workspace, name: str, call_input: Any) -> bool:
    """Whether an agent can make the call without a routine: it only reads, and is granted to every routine."""
    try:
        return not plan_call(space, "", name, call_input).writes
    except Denied:
        return False


def check_accepted(space: Workspace, routine: Routine, approval: Approval, name: str, call_input: Any) -> None:
    """Raises Denied, with the command by which a person accepts the call."""
    access = _access_of(name, call_input)
    if access not in accepted_access(space, routine.name, approval):
        command = f"workbench accept {routine.name} --expect {short(routine.version.id)} --allow {shlex.quote(access)}"
        raise Denied(
            f"{NOT_ACCEPTED} {access} for {routine.name}, and agents may use only what is accepted."
            f" Ask a person to look at it, and to run: {command}"
        )


def accepted_access(space: Workspace, routine: str, approval: Approval) -> set[str]:
    with space.store.read() as connection:
        added = allowances.allowed(connection, space.project.id, routine, approval.owner)
    if approval.task is None:
        return added
    return added | _access_in_task(space, approval.task)


def _access_in_task(space: Workspace, task_id: str) -> set[str]:
    """Withheld cases take no part, or a denial would tell an agent about them."""
    if (found := space.access_by_task.get(task_id)) is not None:
        return found
    with space.store.read() as connection:
        task = records.load_task(connection, task_id).visible()
    found = {_access_of(call.name, call.input) for case in task.cases for call in case.calls}
    for name in task.contract.capabilities:
        provider = _provider(name)
        if provider is None or provider.access is None:
            found.add(name)
    if len(space.access_by_task) >= MAX_REMEMBERED_TASKS:
        space.access_by_task.clear()
    space.access_by_task[task_id] = found
    return found


def _access_of(name: str, call_input: Any) -> str:
    provider = _provider(name)
    if provider and provider.access:
        with suppress(CapabilityError):  # a provider carries out no call with such an input
            return provider.access(name, call_input)
    return name
