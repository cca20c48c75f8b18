"""The `gym.*` capabilities. Importing a module here registers those that it defines."""

from gym.episodes.capabilities import actors, branches, clock, conversations, faults, links, residents, towns  # noqa: F401
from gym.episodes.capabilities.registry import perform

__all__ = ["perform"]
