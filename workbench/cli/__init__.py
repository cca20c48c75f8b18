"""The `workbench` command."""

import sys
from typing import NoReturn

from workbench.cli import authoring, folders, granting, inspecting, recording, running, sharing, testing  # noqa: F401
from workbench.cli.app import app
from workbench.cli.terminal import run_app


def main() -> NoReturn:
    run_app(app, "workbench", sys.argv[1:] or ["--help"])
