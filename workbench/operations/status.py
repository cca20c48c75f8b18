"""Finding out whether a routine's folder differs from its active version. This compares text, so it needs no npm."""

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct
from sqlalchemy import select

from workbench.acceptance.task_changes import weakenings
from workbench.base.documents import read_text
from workbench.base.json_values import digest, short
from workbench.database import put
from workbench.errors import HostFailure, Refusal
from workbench.operations.registry import operation
from workbench.operations.sources import source_warning
from workbench.routines import activation, records
from workbench.routines.compiler.build import MAX_SOURCE_MB
from workbench.routines.folder import routine_folders, task_file
from workbench.routines.task_checks import read_task
from workbench.routines.version import Code
from workbench.store.projects import stored_path
from workbench.store.tables import events, folders
from workbench.workspace import Workspace

MAX_EARLIER_VERSIONS = 10
FolderState = Literal["active", "behind", "edited", "not_active", "invalid"]


class FolderStatus(Struct):
    folder: str
    name: str | None
    state: FolderState
    version: str | None
    details: list[str]  # the files that differ, or why the folder is invalid
    source_warning: str | None = None  # if the active version may not run the source that it shows


class EarlierVersion(Struct):
    """A version that is no longer active, and that a folder still has."""

    version: str
    undone: bool
    restored: bool  # someone wrote it there after it had stopped being active, as `git revert` does
    files: list[str]  # its source files, which `pull` may overwrite. Empty if it was `restored`


class Status(Struct):
    folders: list[FolderStatus]


def remember_folder(space: Workspace, folder: Path, name: str, file_digest: str = "", task: str = "") -> None:
    """Note where the routine's folder is. `drift` also notes its task file's hash and its task's ID."""
    if space.store.read_only:
        return
    project = space.project
    where = stored_path(project, folder.parent if folder.is_file() else folder)
    with space.store.write(durable=False) as connection:
        put(connection, folders, project=project.id, name=name, folder=where, file_digest=file_digest, task=task)


def folder_of(space: Workspace, name: str) -> Path | None:
    """The routine's folder, relative to the working folder. None if it is not known, or is gone."""
    project = space.project
    with space.store.read() as connection:
        known = connection.scalar(select(folders.c.folder).filter_by(project=project.id, name=name))
    if not known:
        return None
    folder = Path(project.folder, known)
    return Path(os.path.relpath(folder)) if folder.is_dir() else None


def known_folder(space: Workspace, name: str) -> Path:
    """As `folder_of`, but raises Refusal in place of returning None."""
    if folder := folder_of(space, name):
        return folder
    advice = f"Name it, or make it with `workbench pull {name}`."
    raise Refusal("not_found", f"The folder of {name} is not known. {advice}")


@operation()
def status(space: Workspace) -> Status:
    """Every routine folder in the project, and how it compares with the active version."""
    top = Path(os.path.relpath(space.project.folder))
    return Status([_folder_status(space, folder) for folder in routine_folders(top)])


def _folder_status(space: Workspace, folder: Path) -> FolderStatus:
    try:
        task = read_task(task_file(folder))
    except Refusal as refusal:
        return FolderStatus(str(folder), None, "invalid", None, [refusal.message])
    with space.store.read() as connection:
        state = activation.find_state(connection, space.project.id, task.name)
    if not (state and state.version):
        return FolderStatus(str(folder), task.name, "not_active", None, [])
    edits = _edits(space, folder, state.version, task.id)
    word: FolderState = "active"
    if edits:
        earlier = earlier_version_in(space, folder, task.name, task.id)
        word = "behind" if earlier and not earlier.restored else "edited"
    return FolderStatus(str(folder), task.name, word, state.version, edits, source_warning(space, state.version))


@operation()
def drift(space: Workspace, name: str) -> str | None:
    """A note for the user, if the folder that `name` was last pushed from or pulled to differs from what runs."""
    project = space.project
    folder = folder_of(space, name)
    with space.store.read() as connection:
        state = activation.find_state(connection, project.id, name)
        remembered = connection.execute(
            select(folders.c.file_digest, folders.c.task).filter_by(project=project.id, name=name)
        ).first()
    if not (folder and remembered and state and state.version):
        return None
    try:
        file = task_file(folder)
        file_digest = digest(file.read_bytes())
        task = remembered.task
        if file_digest != remembered.file_digest:  # a large task file is parsed once, and not for every run
            task = read_task(file).id
            with suppress(HostFailure):  # it only saves time
                remember_folder(space, folder, name, file_digest, task)
    except (Refusal, OSError):
        task = ""
    edits = _edits(space, folder, state.version, task)
    if not edits:
        return None
    earlier = earlier_version_in(space, folder, name, task)
    if earlier and not earlier.restored:
        relation = "holds an undone version of" if earlier.undone else "is behind the active"
        return f"Note: {folder} {relation} {name}. To update it: workbench pull {name}"
    advice = f"To put it live: workbench push {shlex.quote(str(folder))} --expect {short(state.version)}"
    if earlier:
        if earlier.undone:
            advice += " --allow-undone"
        with space.store.read() as connection:
            if weakenings(records.load_task(connection, str(state.task)), records.load_task(connection, task)):
                advice += " --accept-changed-cases"
        cause = f"{folder} has gone back to version {short(earlier.version)} of {name}, which is not what runs"
        return f"Note: {cause}. `workbench diff {shlex.quote(str(folder))}` compares the two. {advice}"
    return f"Note: {folder} differs from the active {name} in {', '.join(edits)}, so it is not what runs. {advice}"


def earlier_version_in(space: Workspace, folder: Path, name: str, task: str) -> EarlierVersion | None:
    """The replaced or undone version whose files are in the folder with no edits, if there is one."""
    ended = select(events.c.replaced, events.c.action, events.c.at).filter_by(project=space.project.id, name=name)
    with space.store.read() as connection:
        rows = connection.execute(
            ended.where(events.c.replaced.is_not(None)).order_by(events.c.id.desc()).limit(MAX_EARLIER_VERSIONS)
        ).all()
        for version, action, at in rows:
            code = records.load_version(connection, version).code
            if not _differences(folder, code, task):
                files = [task_file(folder), *(folder / source for source in code.sources)]
                # Use the change time, since a copy or a rename can keep an old modification time.
                restored = any(file.stat().st_ctime_ns // 1_000_000 > at for file in files)
                return EarlierVersion(version, action == "undo", restored, [] if restored else list(code.sources))
    return None


def _edits(space: Workspace, folder: Path, version: str, task: str) -> list[str]:
    with space.store.read() as connection:
        code = records.load_version(connection, version).code
    return _differences(folder, code, task)


def _differences(folder: Path, code: Code, task: str) -> list[str]:
    edited = [name for name, text in code.sources.items() if not has_text(folder / name, text)]
    return edited if task == code.task else ["the task", *edited]


def has_text(file: Path, text: str) -> bool:
    try:
        return read_text(file, "invalid_source", MAX_SOURCE_MB) == text
    except Refusal:
        return False
