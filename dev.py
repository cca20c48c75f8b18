"""Set up `.venv` when it is missing or stale, then hand over: python dev.py demo | test | bench | workbench | gym."""

import hashlib
import os
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / "bin"
PYTHON = str(BIN / "python")

HANDOVERS = {
    "demo": [PYTHON, str(ROOT / "examples" / "demo.py")],
    "bench": [PYTHON, str(ROOT / "benchmarks")],
    "workbench": [str(BIN / "workbench")],
    "gym": [str(BIN / "gym")],
    "gym-batch": [str(BIN / "gym"), "batch"],
}
LINTERS = [
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["lint-imports", "--no-logo"],
    ["npm", "exec", "--yes", "--package", "typescript@7.1.2", "--", "tsc", "--noEmit"],
]
PYTEST = ["pytest", "--quiet", "--numprocesses", "auto", "--dist", "worksteal"]


def install() -> None:
    stamp = VENV / "installed"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing the project into .venv ...", file=sys.stderr)
    if not (BIN / "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=True)
    run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]"], stdout=sys.stderr.fileno())
    stamp.write_text(wanted)


def attempt(command: list[str], **streams: Any) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, cwd=ROOT, text=True, **streams)
    except FileNotFoundError:
        sys.exit(f"{command[0]} is not on PATH. Install it, then try again.")


def run(command: list[str], stdout: int | None = None) -> None:
    if status := attempt(command, stdout=stdout).returncode:
        sys.exit(status)


def test() -> None:
    """The linters run beside the tests, and report after them."""
    with ThreadPoolExecutor(len(LINTERS)) as threads:
        linted = threads.map(partial(attempt, stdout=subprocess.PIPE, stderr=subprocess.STDOUT), LINTERS)
        print("$", *PYTEST, flush=True)
        status = attempt(PYTEST).returncode
        for done in linted:
            print("$", *done.args)
            print(done.stdout, end="", flush=True)
            status = status or done.returncode
    sys.exit(status)


def main(name: str = "", *arguments: str) -> None:
    if name not in {*HANDOVERS, "test"}:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Python 3.11 or newer is needed.")
    install()
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    if name in HANDOVERS:
        os.execv(HANDOVERS[name][0], [*HANDOVERS[name], *arguments])
    elif arguments:
        run(["pytest", *arguments])
    else:
        test()


if __name__ == "__main__":
    main(*sys.argv[1:])
