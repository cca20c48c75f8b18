"""The tasks that a git commit holds."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from workbench.documents import parse_document, unix_lines
from workbench.errors import Refusal
from workbench.routines.folders import TASK_FILES
from workbench.routines.freezing import MAX_TASK_MB, freeze_task
from workbench.routines.task import Task
from workbench.routines.version import ENTRY


def tasks_at(inside: Path, ref: str) -> Iterator[tuple[Path, Task | str]]:
    """Each routine folder of the repository around `inside`, with its task as of `ref`, or why that is none."""

    def git(folder: Path, *words: str) -> bytes:
        try:
            return subprocess.run(["git", *words], cwd=folder, capture_output=True, check=True).stdout
        except FileNotFoundError:
            raise Refusal("not_found", "Comparing with a commit needs git. Install it.") from None
        except subprocess.CalledProcessError as error:
            said = error.stderr.decode(errors="replace").strip()
            advice = "Name a commit of the routines' repository. In a shallow clone, fetch it first."
            raise Refusal("not_found", f"git cannot read {ref!r}: {said}. {advice}") from None

    top = Path(os.fsdecode(git(inside, "rev-parse", "--show-toplevel")).removesuffix("\n"))
    commit = git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    files = {
        PurePosixPath(os.fsdecode(name)) for name in git(top, "ls-tree", "-rz", "--name-only", commit).split(b"\0")
    }
    for file in sorted(files):
        if file.name in TASK_FILES and file.with_name(ENTRY) in files:
            data = git(top, "cat-file", "blob", f"{commit}:{file}")
            try:
                text = unix_lines(data.decode("utf-8-sig"))
                yield top / file.parent, freeze_task(parse_document(text, Path(file), "invalid_task", MAX_TASK_MB))
            except (Refusal, UnicodeDecodeError) as error:
                yield top / file.parent, f"It was not compared with {ref}, where its task is not valid. {error}"
