"""Writing a stored routine to a folder, without losing edits."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.errors import Refusal, Unfinished
from workbench.operations.authoring import active_routine, held_routine
from workbench.operations.checkout import Written, editor_files, write_files
from workbench.operations.drift import earlier_version_in, folder_of, holds, remember_folder
from workbench.operations.sources import source_warning
from workbench.routines.folders import TASK_FILES
from workbench.routines.freezing import read_task
from workbench.routines.reach import MODULE_SUFFIXES
from workbench.routines.task import Task
from workbench.routines.task_files import add_cases, task_text
from workbench.values import canonical
from workbench.workspace import Workspace


def pull(
    space: Workspace, name: str, folder: str | Path | None = None, *, version: str | None = None, force: bool = False
) -> Written:
    """Write the active version, or another, to a folder. Files that differ are overwritten only with `force`."""
    project = space.project
    routine = held_routine(space, version) if version else active_routine(space, name)
    if routine.name != name:
        raise Refusal("invalid_input", f"That is a version of {routine.name}, not of {name}. Check the ID.")
    target = Path(folder or folder_of(space, name) or name)
    sources = routine.version.code.sources
    for source in sources:
        path = (target / source).resolve()
        inside = path.is_relative_to(target.resolve()) or path.is_relative_to(project.folder)
        if not inside or path.suffix not in {*MODULE_SUFFIXES, ".json"}:
            raise Refusal(
                "invalid_input",
                f"{name} imports {source}, which would fall outside the project. Pull it into a deeper folder.",
            )
    files = {file: text for file, text in sources.items() if not holds(target / file, text)}
    file = target / next((one for one in TASK_FILES if (target / one).exists()), "task.yaml")
    there = _task_in(file)
    # A task file is rewritten, and so loses its comments, only if adding cases to it is not enough.
    added = _cases_added(there, routine.task) if there else None
    if added is None:
        files[file.name] = task_text(file, routine.task.document())
    earlier = earlier_version_in(space, target, name, there.id) if there else None
    safe = earlier.files if earlier else []  # the store has them as they are
    edited = [os.path.normpath(target / one) for one in files if (target / one).exists() and one not in safe]
    if edited and not force:
        refusal = Refusal("would_overwrite", f"{', '.join(edited)} would be overwritten. Name another folder.")
        raise refusal.suggesting("To drop your edits and a task file's comments, add {}.", force=True)
    written = write_files(name, target, editor_files(target, routine.contract) | files)
    if added:
        try:
            add_cases(file, *added)
        except Refusal as refusal:
            raise Unfinished(refusal.code, f"{refusal.message} The other files were written.") from None
        written.files.append(file.name)
    remember_folder(space, target, name)
    written.packages = routine.version.code.packages()
    written.source_warning = source_warning(space, routine.version.id)
    return written


def _task_in(file: Path) -> Task | None:
    with suppress(Refusal):
        return read_task(file)
    return None


def _cases_added(old: Task, new: Task) -> list[Any] | None:
    """The cases that `new` has after those of `old`, if it differs in nothing else."""
    document, count = new.document(), len(old.cases)
    same = canonical(document | {"cases": document["cases"][:count]}) == canonical(old.document())
    return list(document["cases"][count:]) if same else None
