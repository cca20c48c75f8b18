"""Set up `.venv` when it is missing or stale, then hand over: python dev.py demo | test | bench | workbench | gym."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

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


def run(command: list[str], stdout: int | None = None) -> None:
    try:
        status = subprocess.call(command, cwd=ROOT, stdout=stdout)
    except FileNotFoundError:
        sys.exit(f"{command[0]} is not on PATH. Install it, then try again.")
    if status:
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
        for command in [*LINTERS, ["pytest", "--quiet", "--numprocesses", "auto"]]:
            print("$", *command, flush=True)
            run(command)


if __name__ == "__main__":
    main(*sys.argv[1:])
