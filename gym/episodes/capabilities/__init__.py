"""The `gym.*` capabilities. Importing a module here registers those that it defines."""

from gym.episodes.capabilities import (  # noqa: F401
    actors,
    branches,
    clock,
    conversations,
    faults,
    federations,
    links,
    residents,
    towns,
)
from gym.episodes.capabilities.registry import perform

__all__ = ["perform"]
