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
from workbench.operations.status import earlier_version_in, folder_of, has_text, remember_folder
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
    source_warning: str | None = None  # if the pulled version may not run this source


def _template(name: str) -> str:
    return (PACKAGE / "templates" / "routine" / f"{name}.txt").read_text("utf-8")


def _editor_files(folder: Path, contract: Contract) -> dict[str, str]:
    """The texts of the files that give an editor its types, by name. A file that the user wrote is left out."""
    files = {}
    for name, text in {"types.d.ts": typings(contract), "host.d.ts": host_types()}.items():
        path = folder / name
        first_line = text.partition("\n")[0]  # by which we recognise a file that we wrote
        if not path.exists() or read_text(path, "invalid_source", MAX_SOURCE_MB).startswith(first_line):
            files[name] = text
    if not (folder / "tsconfig.json").exists():
        files["tsconfig.json"] = _template("tsconfig.json")
    return files


def _write_files(name: str, folder: Path, files: dict[str, str]) -> Written:
    """Write `files` into `folder`. No file is replaced until all have been written under temporary names."""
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
    files = {"task.yaml": text, ENTRY: _template(ENTRY)} | _editor_files(folder, task.contract)
    return _write_files(task.name, folder, files)


@operation()
def types(space: Workspace, folder: str | Path = ".") -> Written:
    """Write `Host`, `Input` and `Output` for the editor, from the folder's task."""
    task = read_task(task_file(Path(folder)), draft=True)
    return _write_files(task.name, Path(folder), _editor_files(Path(folder), task.contract))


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
    files = {file: text for file, text in sources.items() if not has_text(target / file, text)}
    file = target / next((one for one in TASK_FILES if (target / one).exists()), "task.yaml")
    old_task = _task_in(file)
    # A task file is rewritten, and so loses its comments, only if adding cases to it is not enough.
    added = _cases_added(old_task, routine.task) if old_task else None
    if added is None:
        files[file.name] = task_text(file, routine.task.document())
    earlier = earlier_version_in(space, target, name, old_task.id) if old_task else None
    safe = earlier.files if earlier else []  # the store has them as they are
    edited = [os.path.normpath(target / one) for one in files if (target / one).exists() and one not in safe]
    if edited and not force:
        refusal = Refusal("would_overwrite", f"{', '.join(edited)} would be overwritten. Name another folder.")
        raise refusal.suggesting("To drop your edits and a task file's comments, add {}.", force=True)
    written = _write_files(name, target, _editor_files(target, routine.contract) | files)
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
    document = new.document()
    count = len(old.cases)
    same = canonical(document | {"cases": document["cases"][:count]}) == canonical(old.document())
    return list(document["cases"][count:]) if same else None


class Tested(Struct, omit_defaults=True):
    name: str
    folder: str
    passed: bool
    cases: list[CaseResult]
    changes: list[str] = []  # how its cases are weaker than at the commit, or than its contract requires
    note: str | None = None
    error: dict[str, Any] | None = None  # the refusal, for a folder that could not be evaluated


class TestReport(Struct):
    passed: bool
    routines: list[Tested]


@operation()
def evaluate_folders(space: Workspace, *folders: str | Path, against: str | None = None) -> TestReport:
    """Evaluate every routine at or under `folders`. If one of several is refused, the others are still evaluated.

    With `against`, a git commit, a routine also fails if a case that it had there was dropped or altered.
    """
    tops = [path.parent if path.is_file() else path for path in map(Path, folders or ["."])]
    found: dict[Path, Path] = {}  # each folder as it was named, by its real path
    for top in tops:
        under = list(routine_folders(top))
        if not under:
            advice = "Name a folder with task.yaml and routine.ts."
            raise Refusal("not_found", f"There is no routine at or under {top}. {advice}")
        found |= {folder.resolve(): folder for folder in under}
    earlier: dict[Path, Task | str] = {}
    if against is not None:
        for top in tops:
            earlier.update(tasks_at(top, against))
    gone = {folder: task for folder, task in earlier.items() if folder not in found and isinstance(task, Task)}
    results = []
    for real, folder in found.items():
        try:
            results.append(_test_folder(space, folder, earlier.get(real), gone))
        except Refusal as refusal:
            if len(found) == 1:
                raise
            results.append(Tested(real.name, str(folder), False, [], error=refusal.document()["error"]))
    for folder, task in gone.items():
        if any(_is_searched(folder, top.resolve()) for top in tops):
            changes = ["the routine was removed, with its cases"]
            results.append(Tested(task.name, os.path.relpath(folder), False, [], changes))
    return TestReport(all(result.passed for result in results), results)


def _is_searched(folder: Path, top: Path) -> bool:
    """Whether a search for routines under `top` would look in `folder`."""
    return folder.is_relative_to(top) and not any(map(is_skipped, folder.relative_to(top).parts))


def _test_folder(space: Workspace, folder: Path, earlier: Task | str | None, gone: dict[Path, Task]) -> Tested:
    """Evaluate one folder. `earlier` is its task at the commit, or a note on why that cannot be compared.

    `gone` has the commit's tasks whose folders no longer exist. If the routine moved from one, that entry is removed.
    """
    routine = read_folder(folder, space.source_root())
    if earlier is None:
        old_folder = next((place for place, task in gone.items() if task.name == routine.name), None)
        if old_folder:
            earlier = gone.pop(old_folder)
    changes = weakenings(earlier, routine.task) if isinstance(earlier, Task) else []
    evaluation = judge_and_score(space.pool, routine)
    if weak := shortfall(routine, evaluation):
        changes.append(weak)
    note = earlier if isinstance(earlier, str) else None
    return Tested(routine.name, str(folder), evaluation.passed and not changes, evaluation.cases, changes, note)
