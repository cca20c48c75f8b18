"""Noticing that a routine's folder is not what runs. It compares text, so it is quick and needs no npm."""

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

LOOK_BACK = 10
FolderState = Literal["active", "behind", "edited", "not_active", "invalid"]


class FolderStatus(Struct):
    folder: str
    name: str | None
    state: FolderState
    version: str | None
    details: list[str]  # the files that differ, or why the folder is invalid
    source_warning: str | None = None  # if it is not proved that the active version runs its source


class Earlier(Struct):
    version: str
    undone: bool
    restored: bool  # someone wrote it there after it had stopped being active, as `git revert` does
    files: list[str]  # those that were only left behind, and so may be overwritten


class Status(Struct):
    folders: list[FolderStatus]


def remember_folder(space: Workspace, folder: Path, name: str, file_digest: str = "", task: str = "") -> None:
    if space.store.read_only:
        return
    project = space.project
    where = stored_path(project, folder.parent if folder.is_file() else folder)
    with space.store.write(durable=False) as connection:
        put(connection, folders, project=project.id, name=name, folder=where, file_digest=file_digest, task=task)


def folder_of(space: Workspace, name: str) -> Path | None:
    project = space.project
    with space.store.read() as connection:
        known = connection.scalar(select(folders.c.folder).filter_by(project=project.id, name=name))
    return (
        Path(os.path.relpath(Path(project.folder, known))) if known and Path(project.folder, known).is_dir() else None
    )


def known_folder(space: Workspace, name: str) -> Path:
    if folder := folder_of(space, name):
        return folder
    advice = f"Name it, or make it with `workbench pull {name}`."
    raise Refusal("not_found", f"The folder of {name} is not known. {advice}")


@operation()
def status(space: Workspace) -> Status:
    """Every routine folder in the project, and how it stands to what is active."""
    project, found = space.project, []
    for folder in routine_folders(Path(os.path.relpath(project.folder))):
        try:
            task = read_task(task_file(folder))
        except Refusal as refusal:
            found.append(FolderStatus(str(folder), None, "invalid", None, [refusal.message]))
            continue
        with space.store.read() as connection:
            state = activation.find_state(connection, project.id, task.name)
        if state and state.version:
            edits = _edits(space, folder, state.version, task.id)
            earlier = earlier_version_in(space, folder, task.name, task.id) if edits else None
            behind = earlier and not earlier.restored
            word: FolderState = "behind" if behind else "edited" if edits else "active"
            warning = source_warning(space, state.version)
            found.append(FolderStatus(str(folder), task.name, word, state.version, edits, warning))
        else:
            found.append(FolderStatus(str(folder), task.name, "not_active", None, []))
    return Status(found)


@operation()
def drift(space: Workspace, name: str) -> str | None:
    """A sentence that says so, if the folder that `name` was last pushed from or pulled to differs from what runs."""
    project, folder = space.project, folder_of(space, name)
    with space.store.read() as connection:
        state = activation.find_state(connection, project.id, name)
        memo = connection.execute(
            select(folders.c.file_digest, folders.c.task).filter_by(project=project.id, name=name)
        ).first()
    if not (folder and memo and state and state.version):
        return None
    try:
        file = task_file(folder)
        file_digest, task = digest(file.read_bytes()), memo.task
        if file_digest != memo.file_digest:  # a large task file is parsed once, and not for every run
            task = read_task(file).id
            with suppress(HostFailure):  # it only saves time
                remember_folder(space, folder, name, file_digest, task)
    except (Refusal, OSError):
        task = ""
    if not (edits := _edits(space, folder, state.version, task)):
        return None
    earlier = earlier_version_in(space, folder, name, task)
    if earlier and not earlier.restored:
        standing = "holds an undone version of" if earlier.undone else "is behind the active"
        return f"Note: {folder} {standing} {name}. To update it: workbench pull {name}"
    advice = f"To put it live: workbench push {shlex.quote(str(folder))} --expect {short(state.version)}"
    if earlier:
        advice += " --allow-undone" if earlier.undone else ""
        with space.store.read() as connection:
            if weakenings(records.load_task(connection, str(state.task)), records.load_task(connection, task)):
                advice += " --accept-changed-cases"
        cause = f"{folder} has gone back to version {short(earlier.version)} of {name}, which is not what runs"
        return f"Note: {cause}. `workbench diff {shlex.quote(str(folder))}` compares the two. {advice}"
    return f"Note: {folder} differs from the active {name} in {', '.join(edits)}, so it is not what runs. {advice}"


def earlier_version_in(space: Workspace, folder: Path, name: str, task: str) -> Earlier | None:
    """The replaced or undone version that the folder holds, unedited."""
    ended = select(events.c.replaced, events.c.action, events.c.at).filter_by(project=space.project.id, name=name)
    with space.store.read() as connection:
        rows = connection.execute(
            ended.where(events.c.replaced.is_not(None)).order_by(events.c.id.desc()).limit(LOOK_BACK)
        ).all()
        for version, action, at in rows:
            code = records.load_version(connection, version).code
            if not _differences(folder, code, task):
                files = [task_file(folder), *(folder / source for source in code.sources)]
                # The change time, since a copy or a rename can bring an old modification time along.
                restored = any(file.stat().st_ctime_ns // 1_000_000 > at for file in files)
                return Earlier(version, action == "undo", restored, [] if restored else list(code.sources))
    return None


def _edits(space: Workspace, folder: Path, version: str, task: str) -> list[str]:
    with space.store.read() as connection:
        code = records.load_version(connection, version).code
    return _differences(folder, code, task)


def _differences(folder: Path, code: Code, task: str) -> list[str]:
    edited = [name for name, text in code.sources.items() if not holds(folder / name, text)]
    return edited if task == code.task else ["the task", *edited]


def holds(file: Path, text: str) -> bool:
    try:
        return read_text(file, "invalid_source", MAX_SOURCE_MB) == text
    except Refusal:
        return False
