"""Live capabilities. A call needs the contract's declaration, and the project's grant as it stands at that moment."""

from typing import Any

from workbench.capabilities import files
from workbench.errors import Denied
from workbench.routines.routine import Routine
from workbench.workspace import Workspace

BUILT_IN = {"files.read": files.read, "files.list": files.list_folder, "files.write": files.write}


def perform(space: Workspace, routine: Routine, name: str, call_input: Any) -> Any:
    """Raises CapabilityError, or Denied."""
    if bound := space.capabilities.get(name):
        return bound(call_input)
    if built_in := BUILT_IN.get(name):
        return built_in(space, routine.name, call_input)
    raise Denied(f"Nothing provides {name} here. A Python program can bind it with Workbench.bind.")
