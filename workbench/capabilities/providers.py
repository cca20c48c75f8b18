"""Finding the provider of a call."""

from functools import partial
from typing import Any

from workbench.capabilities import files
from workbench.capabilities.plan import Plan
from workbench.errors import Denied
from workbench.routines.routine import Routine
from workbench.values import preview
from workbench.workspace import Workspace


def plan_call(space: Workspace, routine: str, name: str, call_input: Any) -> Plan:
    """Raises CapabilityError, or Denied."""
    if bound := space.capabilities.get(name):
        return Plan(preview(call_input), name not in space.read_only, partial(bound, call_input))
    if name in files.VERBS:
        return files.plan(space, routine, name, call_input)
    # These two import their clients, which most runs do not need.
    if name == "http.request":
        from workbench.capabilities import http

        return http.plan(space, routine, call_input)
    if name.startswith("mcp."):
        from workbench.capabilities import mcp_tools

        return mcp_tools.plan(space, routine, name, call_input)
    raise Denied(f"Nothing provides {name} here. A Python program can bind it with Workbench.bind.")


def plan_run_call(space: Workspace, routine: Routine, name: str, call_input: Any) -> Plan:
    """A call that a running routine makes."""
    return plan_call(space, routine.name, name, call_input)
