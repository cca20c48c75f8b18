"""The `workbench` command."""

import sys
from typing import NoReturn

from workbench.base.terminal import run_app
from workbench.interfaces.cli import (
    cases,  # noqa: F401
    catalog,  # noqa: F401
    folders,  # noqa: F401
    grants,  # noqa: F401
    revisions,  # noqa: F401
    runs,  # noqa: F401
    servers,  # noqa: F401
    shares,  # noqa: F401
    versions,  # noqa: F401
)
from workbench.interfaces.cli.app import app


def main() -> NoReturn:
    run_app(app, "workbench", sys.argv[1:] or ["--help"])
