"""Writing routine folders: a new one, a stored one, and the types that an editor needs."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from workbench.documents import parse_document, read_text
from workbench.errors import Refusal
from workbench.operations.authoring import active_routine, held_routine
from workbench.operations.drift import earlier_version_in, folder_of, holds, remember_folder
from workbench.routines.compiling import MAX_SOURCE_MB
from workbench.routines.folders import TASK_FILES, task_file
from workbench.routines.freezing import freeze_task, read_task
from workbench.routines.reach import MODULE_SUFFIXES
from workbench.routines.task import Contract, Task
from workbench.routines.task_files import add_cases
from workbench.routines.typings import typings
from workbench.routines.version import ENTRY
from workbench.saving import save
from workbench.values import canonical, encode
from workbench.workspace import Workspace
from workbench.yaml_writing import dump_yaml

PACKAGE = Path(__file__).parents[1]


class Written(Struct):
    name: str
    folder: str
    files: list[str]
    packages: list[str] = []  # to be installed before the folder is pushed


def _template(name: str) -> str:
    return (PACKAGE / "templates" / "routine" / f"{name}.txt").read_text("utf-8")


def _editor_files(folder: Path, contract: Contract) -> dict[str, str]:
    files = {"types.d.ts": typings(contract), "host.d.ts": (PACKAGE / "host.d.ts").read_text("utf-8")}
    # A file is ours to replace only if it starts as ours does.
    ours = {
        name: text for name, text in files.items() if _text_at(folder / name, text).startswith(text.partition("\n")[0])
    }
    return ours if (folder / "tsconfig.json").exists() else ours | {"tsconfig.json": _template("tsconfig.json")}


def _text_at(path: Path, otherwise: str) -> str:
    return read_text(path, "invalid_source", MAX_SOURCE_MB) if path.exists() else otherwise


def _write(name: str, folder: Path, files: dict[str, str]) -> Written:
    for file, text in files.items():
        save(folder / file, text.encode())
    return Written(name, str(folder), sorted(files))


def new(space: Workspace, name: str | Path) -> Written:
    """Make a folder with a routine that passes. The routine is named after the folder."""
    folder = Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal("invalid_input", f"{folder} already exists. Choose another name.")
    text = _template("task.yaml").replace("NAME", encode(folder.resolve().name).decode())
    task = freeze_task(parse_document(text, folder / "task.yaml", "invalid_task", 1), str(folder))
    return _write(
        task.name, folder, {"task.yaml": text, ENTRY: _template(ENTRY)} | _editor_files(folder, task.contract)
    )


def types(space: Workspace, folder: str | Path = ".") -> Written:
    """Write `Host`, `Input` and `Output` for the editor, from the folder's task."""
    task = read_task(task_file(Path(folder)), draft=True)
    return _write(task.name, Path(folder), _editor_files(Path(folder), task.contract))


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
        files[file.name] = _task_text(file, routine.task)
    earlier = earlier_version_in(space, target, name, there.id) if there else None
    safe = earlier.files if earlier else []  # the store has them as they are
    edited = [os.path.normpath(target / one) for one in files if (target / one).exists() and one not in safe]
    if edited and not force:
        advice = "Name another folder, or add --force, which drops your edits and a task file's comments."
        raise Refusal("would_overwrite", f"{', '.join(edited)} would be overwritten. {advice}")
    written = _write(name, target, _editor_files(target, routine.contract) | files)
    if added:
        add_cases(file, *added)
        written.files.append(file.name)
    remember_folder(space, target, name)
    written.packages = routine.version.code.packages()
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


def _task_text(file: Path, task: Task) -> str:
    return (
        json.dumps(task.document(), indent=2, ensure_ascii=False) + "\n"
        if file.suffix == ".json"
        else dump_yaml(task.document())
    )
