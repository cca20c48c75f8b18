"""Routine Workbench: freeze cases, evaluate code against them in a sandbox, and run only what passed."""

from typing import TYPE_CHECKING, Any

from workbench.errors import CapabilityError, Denied, HostFailure, Refusal, Unfinished, WorkbenchError

if TYPE_CHECKING:
    from workbench.api import Workbench

__all__ = ["CapabilityError", "Denied", "HostFailure", "Refusal", "Unfinished", "Workbench", "WorkbenchError"]


def __getattr__(name: str) -> Any:
    # The command's --help, and the packages above, should not pay for the store's imports.
    if name != "Workbench":
        raise AttributeError(name)
    from workbench.api import Workbench

    return Workbench
