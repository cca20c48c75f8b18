"""A routine as it is kept on disk: a folder with a task file and routine.ts."""

import os
from collections.abc import Iterator
from pathlib import Path

from workbench.errors import Refusal
from workbench.routines.compiling import compile_file
from workbench.routines.freezing import read_task
from workbench.routines.routine import Routine
from workbench.routines.version import ENTRY

TASK_FILES = ("task.yaml", "task.yml", "task.json")


def task_file(folder: Path) -> Path:
    match [folder / name for name in TASK_FILES if (folder / name).exists()]:
        case [only]:
            return only
        case []:
            raise Refusal("not_found", f"{folder} has no task.yaml or task.json. Name a routine's folder.")
        case [first, second, *_]:
            raise Refusal("invalid_task", f"{folder} has both {first.name} and {second.name}. Keep one.")
    raise AssertionError


def read_folder(folder: Path, root: Path) -> Routine:
    task = read_task(task_file(folder))
    return Routine(task, compile_file(task, folder / ENTRY, root))


def routine_folders(top: Path) -> Iterator[Path]:
    """Routine folders at or under `top`. Half of one counts, so that a missing file is reported and not skipped."""
    for folder, subfolders, files in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if name != "node_modules" and not name.startswith("."))
        if ENTRY in files or any(name in files for name in TASK_FILES):
            yield Path(folder)
