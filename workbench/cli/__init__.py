"""The `workbench` command."""

import sys
from typing import NoReturn

from workbench.cli import (  # noqa: F401
    auditing,
    authoring,
    folders,
    granting,
    inspecting,
    porting,
    recording,
    revising,
    running,
    serving,
    sharing,
    testing,
)
from workbench.cli.app import app
from workbench.cli.terminal import run_app


def main() -> NoReturn:
    run_app(app, "workbench", sys.argv[1:] or ["--help"])
