"""Results as text for people. Each module registers its own kinds of result."""

from workbench.cli.views import cases, folders, grants, porting, recording, revising, routines, runs, sharing  # noqa: F401
from workbench.cli.views.registry import exit_status, view

__all__ = ["exit_status", "view"]
