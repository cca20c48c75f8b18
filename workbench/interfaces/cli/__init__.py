"""The `workbench` command. Each file has the commands for the file of the same name in operations/, and their text.

A few small topics share a file: pins are in activation.py, diffs in versions.py, traces in runs.py, audits in
cases.py, status in folders.py, exports in shares.py and tokens in servers.py.

`--help` imports all of these files. So they import the rest of the product only inside their functions.
"""

import pkgutil
import sys
from importlib import import_module
from typing import NoReturn

from workbench.base.terminal import run_app
from workbench.interfaces.cli.app import app

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")  # it adds its commands to the app


def main() -> NoReturn:
    run_app(app, "workbench", sys.argv[1:] or ["--help"])
