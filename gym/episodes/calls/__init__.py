"""The `gym.*` capabilities. Importing a module here registers those that it defines."""

from gym.episodes.calls.registry import perform
from workbench.base.packages import modules_of

__all__ = ["perform"]

modules_of(__name__)
