"""A routine as it is kept on disk or in git: a folder with a task file and routine.ts."""

import codecs
import fcntl
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from subprocess import PIPE
from typing import Any

from sandboxes.children import Child
from workbench.base.atomic_files import save
from workbench.base.documents import is_json, parse_document, read_text, unix_lines
from workbench.base.json_values import canonical
from workbench.errors import Refusal
from workbench.routines.compiler.build import compile_file
from workbench.routines.routine import Routine
from workbench.routines.task import Task
from workbench.routines.task_checks import MAX_TASK_MB, freeze_task, read_task
from workbench.routines.version import ENTRY

TASK_FILES = ("task.yaml", "task.yml", "task.json")
GIT_SECONDS = 600
MAX_GIT_OUTPUT = 1 << 30


def task_file(folder: Path) -> Path:
    """The task file in `folder`. If `folder` is itself a file, that file is returned."""
    if folder.is_file() or (folder.suffix and not folder.exists()):
        return folder
    found = [name for name in TASK_FILES if (folder / name).exists()]
    if not found:
        raise Refusal("not_found", f"{folder} has no task.yaml or task.json. Name a routine's folder.")
    if len(found) > 1:
        raise Refusal("invalid_task", f"{folder} has both {found[0]} and {found[1]}. Keep one.")
    return folder / found[0]


def has_task_file(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in TASK_FILES)  # noqa: PTH110 (Path.exists can raise)


def read_folder(folder: Path, root: Path, draft: bool = False) -> Routine:
    """Read a folder's task and compile its source, which may import from under `root`."""
    folder = folder.parent if folder.is_file() else folder
    task = read_task(task_file(folder), draft)
    return Routine(task, compile_file(task, folder / ENTRY, root))


def routine_folders(top: Path) -> Iterator[Path]:
    """The routine folders at or under `top`.

    A folder with only a task or only a source counts too, so that the missing file is reported.
    """
    for folder, files in walk(top):
        if ENTRY in files or any(name in files and _looks_like_task(folder / name) for name in TASK_FILES):
            yield folder


def walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder at or under `top` with its file names, except hidden folders and installed packages."""
    for folder, subfolders, files in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not is_skipped(name))
        yield Path(folder), files


def is_skipped(folder_name: str) -> bool:
    return folder_name in ("node_modules", "site-packages") or folder_name.startswith(".")


def _looks_like_task(file: Path) -> bool:
    """Whether the file may be a routine's task. Other tools have files of the same name."""
    with suppress(OSError):
        return b"input_schema" in file.read_bytes()
    return True


def task_text(file: Path, document: dict[str, Any]) -> str:
    from workbench.base.yaml_writer import dump_yaml  # imported late: a run needs no YAML

    return json.dumps(document, indent=2, ensure_ascii=False) + "\n" if is_json(file) else dump_yaml(document)


def add_cases(file: Path, *cases: dict[str, Any]) -> Task:
    """Add cases to a task file, and keep its comments, layout and line ends.

    Raises Refusal, and leaves the file as it is, if the task would not be valid.
    """
    folder = os.open(file.resolve().parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # the file itself is replaced, so it cannot hold the lock
        return _add_cases(file, cases)
    finally:
        os.close(folder)


def _add_cases(file: Path, cases: Sequence[dict[str, Any]]) -> Task:
    from workbench.base.yaml_writer import append_items

    original = file.read_bytes()
    text = read_text(file, "invalid_task", MAX_TASK_MB)
    document = parse_document(text, file, "invalid_task", MAX_TASK_MB)
    document["cases"] = [*(document.get("cases") or []), *cases]
    task = freeze_task(document, f"{file} with the new case")
    edited = task_text(file, document) if is_json(file) else append_items(text, "cases", cases)
    if canonical(parse_document(edited, file, "invalid_task", MAX_TASK_MB)) != canonical(document):
        raise Refusal(
            "invalid_task", f"A case cannot be added to {file} as it is laid out. Write `cases` as a plain list."
        )
    if file.read_bytes() != original:
        raise Refusal("would_overwrite", f"{file} was saved meanwhile. Try again.")
    if b"\r\n" in original:
        edited = edited.replace("\n", "\r\n")
    save(file, edited.encode("utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8"))
    return task


def tasks_at(inside: Path, ref: str) -> Iterator[tuple[Path, Task | str]]:
    """Each routine folder of the repository around `inside`, with its task at the commit `ref`.

    Where that task is not valid, a message takes its place.
    """

    def git(folder: Path, *words: str) -> bytes:
        try:
            child = Child(["git", *words], cwd=folder, stdout=PIPE, stderr=PIPE, max_output=MAX_GIT_OUTPUT)
        except FileNotFoundError:
            raise Refusal("not_found", "Comparing with a commit needs git. Install it.") from None
        done = child.finish(seconds=GIT_SECONDS)
        if done.status != 0:
            said = done.errors.decode(errors="replace").strip() or f"it gave no answer in {GIT_SECONDS} s"
            advice = "Name a commit of the routines' repository. In a shallow clone, fetch it first."
            raise Refusal("not_found", f"git cannot read {ref!r}: {said}. {advice}")
        return done.output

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
