"""A routine as it is kept on disk: a folder with a task file and routine.ts."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from workbench.errors import Refusal
from workbench.routines.compiling import compile_file
from workbench.routines.freezing import read_task
from workbench.routines.routine import Routine
from workbench.routines.version import ENTRY

TASK_FILES = ("task.yaml", "task.yml", "task.json")


def task_file(folder: Path) -> Path:
    """A folder's task file. A file is taken as it is."""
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
    folder = folder.parent if folder.is_file() else folder
    task = read_task(task_file(folder), draft)
    return Routine(task, compile_file(task, folder / ENTRY, root))


def routine_folders(top: Path) -> Iterator[Path]:
    """Routine folders at or under `top`. Half of one counts, so that a missing file is reported and not skipped."""
    for folder, files in walk(top):
        if ENTRY in files or any(name in files and _looks_ours(folder / name) for name in TASK_FILES):
            yield folder


def walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    for folder, subfolders, files in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not is_skipped(name))
        yield Path(folder), files


def is_skipped(folder_name: str) -> bool:
    return folder_name in ("node_modules", "site-packages") or folder_name.startswith(".")


def _looks_ours(file: Path) -> bool:
    """Other tools have files of the same name."""
    with suppress(OSError):
        return b"input_schema" in file.read_bytes()
    return True
