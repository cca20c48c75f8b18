"""The `gym` command."""

import sys
from typing import NoReturn

from gym.cli import (
    batches,  # noqa: F401
    episodes,  # noqa: F401
    runs,  # noqa: F401
)
from gym.cli.app import app
from workbench.base.terminal import run_app


def main() -> NoReturn:
    run_app(app, "gym", sys.argv[1:])
