"""The gym: episodes and Python experiments in a real town, on a controlled clock."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gym.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # The API is imported on first use, so that --help stays fast. `from gym import SUBMODULE` also calls this.
    if name.startswith("_") or find_spec(f"gym.{name}"):
        raise AttributeError(name)
    return getattr(import_module("gym.api"), name)
