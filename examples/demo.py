"""A tour of the main commands, in a temporary project with its own store."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent


def main(project: Path) -> None:
    env = os.environ | {"WORKBENCH_STORE": str(project / "store.db"), "WORKBENCH_PROJECT": str(project)}

    def call(line: str, status: int = 0, output: int | None = None, cwd: Path = project) -> str:
        name, *arguments = shlex.split(line)
        command = [str(Path(sys.executable).with_name(name)), *arguments]
        done = subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, text=True)
        if done.returncode != status:
            sys.exit(f"`{line}` ended with status {done.returncode}, not {status}.")
        return done.stdout

    def show(heading: str, line: str, status: int = 0, cwd: Path = project) -> None:
        if heading:
            print(f"\n# {heading}")
        print(f"$ {line}", flush=True)
        call(line, status, cwd=cwd)

    def active() -> str:
        return str(json.loads(call("workbench show log-summary --json", output=subprocess.PIPE))["version"][:12])

    for folder in "log-summary", "data":
        shutil.copytree(EXAMPLES / folder, project / folder)
    source = project / "log-summary" / "routine.ts"
    right = source.read_text()

    source.write_text(right.replace('.replace(/\\d+/g, "N")', ".replace(/\\d/g, 'N')"))
    show("A candidate that masks digits, not numbers, fails the frozen cases.", "workbench push log-summary", 1)
    source.write_text(right)
    show("The repair passes and goes live.", "workbench push log-summary")
    first = active()
    show("It runs on real files, inside a granted folder.", "workbench grant files data data")
    show("", """workbench run log-summary --input '{"folder": "logs", "top": 1}'""")
    source.write_text(right.replace("top = 3", "top = 5"))
    show("Replacing a version names the one that it replaces.", f"workbench push log-summary --expect {first}")
    second = active()
    source.write_text(right.replace("top = 3", "top = 10"))
    show("So an update that started from the old one is refused.", f"workbench push log-summary --expect {first}", 2)
    show("Undo restores what was active before.", f"workbench undo log-summary --expect {second}")
    # This runs in the caller's folder, so that the report stays when the temporary project is deleted.
    show(
        "The gym's episode, mind and effectors are tested in the same way.", "gym --episode footbridge", cwd=Path.cwd()
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
