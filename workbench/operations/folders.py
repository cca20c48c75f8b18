"""Routines in folders: starting one, writing its types, pulling a stored one, and testing them."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from workbench.acceptance.judge import judge_and_score, shortfall
from workbench.acceptance.task_changes import weakenings
from workbench.base.atomic_files import saving
from workbench.base.documents import parse_document, read_text
from workbench.base.json_values import canonical, encode
from workbench.capabilities.host_types import host_types
from workbench.errors import Refusal, Unfinished
from workbench.operations.registry import operation
from workbench.operations.sources import source_warning
from workbench.operations.status import earlier_version_in, folder_of, holds, remember_folder
from workbench.operations.versions import active_routine, held_routine
from workbench.routines.compiler.build import MAX_SOURCE_MB
from workbench.routines.compiler.imports import MODULE_SUFFIXES
from workbench.routines.compiler.typings import typings
from workbench.routines.folder import (
    TASK_FILES,
    add_cases,
    is_skipped,
    read_folder,
    routine_folders,
    task_file,
    task_text,
    tasks_at,
)
from workbench.routines.task import Contract, Task
from workbench.routines.task_checks import freeze_task, read_task
from workbench.routines.version import ENTRY, CaseResult
from workbench.workspace import Workspace

PACKAGE = Path(__file__).parents[1]


class Written(Struct):
    name: str
    folder: str
    files: list[str]
    packages: list[str] = []  # to be installed before the folder is pushed
    source_warning: str | None = None  # if it is not proved that the pulled version runs this source


def _template(name: str) -> str:
    return (PACKAGE / "templates" / "routine" / f"{name}.txt").read_text("utf-8")


def editor_files(folder: Path, contract: Contract) -> dict[str, str]:
    files = {"types.d.ts": typings(contract), "host.d.ts": host_types()}
    # A file is ours to replace only if it starts as ours does.
    ours = {
        name: text for name, text in files.items() if _text_at(folder / name, text).startswith(text.partition("\n")[0])
    }
    return ours if (folder / "tsconfig.json").exists() else ours | {"tsconfig.json": _template("tsconfig.json")}


def _text_at(path: Path, otherwise: str) -> str:
    return read_text(path, "invalid_source", MAX_SOURCE_MB) if path.exists() else otherwise


def write_files(name: str, folder: Path, files: dict[str, str]) -> Written:
    """No file is replaced until every one has been written beside its place."""
    with ExitStack() as drafts:
        for file, text in files.items():
            drafts.enter_context(saving(folder / file)).write_bytes(text.encode())
    return Written(name, str(folder), sorted(files))


@operation()
def new(space: Workspace, name: str | Path) -> Written:
    """Make a folder with a routine that passes. The routine is named after the folder."""
    folder = Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal("invalid_input", f"{folder} already exists. Choose another name.")
    text = _template("task.yaml").replace("NAME", encode(folder.resolve().name).decode())
    task = freeze_task(parse_document(text, folder / "task.yaml", "invalid_task", 1), str(folder))
    return write_files(
        task.name, folder, {"task.yaml": text, ENTRY: _template(ENTRY)} | editor_files(folder, task.contract)
    )


@operation()
def types(space: Workspace, folder: str | Path = ".") -> Written:
    """Write `Host`, `Input` and `Output` for the editor, from the folder's task."""
    task = read_task(task_file(Path(folder)), draft=True)
    return write_files(task.name, Path(folder), editor_files(Path(folder), task.contract))


@operation()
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


class Tested(Struct, omit_defaults=True):
    name: str
    folder: str
    passed: bool
    cases: list[CaseResult]
    changes: list[str] = []  # how it asks less than it did at the commit, or than its contract requires
    note: str | None = None
    error: dict[str, Any] | None = None  # the refusal, for a folder that could not be evaluated


class TestReport(Struct):
    passed: bool
    routines: list[Tested]


@operation()
def evaluate_folders(space: Workspace, *folders: str | Path, against: str | None = None) -> TestReport:
    """Evaluate every routine at or under `folders`. Among several, one that is refused does not hide the others.

    With `against`, a git commit, a routine also fails if a case that it had there was dropped or altered.
    """
    tops = [path.parent if path.is_file() else path for path in map(Path, folders or ["."])]
    found: dict[Path, Path] = {}
    for top in tops:
        if not (under := list(routine_folders(top))):
            raise Refusal(
                "not_found", f"There is no routine at or under {top}. Name a folder with task.yaml and routine.ts."
            )
        found |= {folder.resolve(): folder for folder in under}
    earlier = {folder: task for top in tops for folder, task in tasks_at(top, against)} if against is not None else {}
    moved = {folder: task for folder, task in earlier.items() if folder not in found and isinstance(task, Task)}
    results = []
    for real, folder in found.items():
        try:
            results.append(_test_folder(space, folder, earlier.get(real), moved))
        except Refusal as refusal:
            if len(found) == 1:
                raise
            results.append(Tested(real.name, str(folder), False, [], error=refusal.document()["error"]))
    for folder, task in moved.items():
        if any(
            folder.is_relative_to(top) and not any(map(is_skipped, folder.relative_to(top).parts))
            for top in map(Path.resolve, tops)
        ):
            results.append(
                Tested(task.name, os.path.relpath(folder), False, [], ["the routine was removed, with its cases"])
            )
    return TestReport(all(result.passed for result in results), results)


def _test_folder(space: Workspace, folder: Path, earlier: Task | str | None, moved: dict[Path, Task]) -> Tested:
    routine = read_folder(folder, space.source_root())
    if earlier is None and (
        origin := next((place for place, task in moved.items() if task.name == routine.name), None)
    ):
        earlier = moved.pop(origin)
    changes = weakenings(earlier, routine.task) if isinstance(earlier, Task) else []
    evaluation = judge_and_score(space.pool, routine)
    changes += filter(None, [shortfall(routine, evaluation)])
    return Tested(
        routine.name,
        str(folder),
        evaluation.passed and not changes,
        evaluation.cases,
        changes,
        note=earlier if isinstance(earlier, str) else None,
    )
