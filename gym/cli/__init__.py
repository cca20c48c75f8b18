"""The `gym` command."""

import sys
from typing import NoReturn

from gym.cli import batches, episodes, live_town, runs  # noqa: F401  (each adds its commands to `app`)
from gym.cli.app import app
from workbench.base.terminal import run_app


def main() -> NoReturn:
    run_app(app, "gym", sys.argv[1:])
