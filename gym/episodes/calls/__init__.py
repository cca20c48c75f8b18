"""The `gym.*` capabilities. Importing a module here registers those that it defines."""

from gym.episodes.calls import (
    actors,  # noqa: F401
    branches,  # noqa: F401
    faults,  # noqa: F401
    federations,  # noqa: F401
    residents,  # noqa: F401
    towns,  # noqa: F401
)
from gym.episodes.calls.registry import perform

__all__ = ["perform"]
