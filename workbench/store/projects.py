"""Projects: registered folders. Names, IDs and grants belong to one."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from sqlalchemy import Connection, select

from workbench.database import Database, remove
from workbench.errors import Refusal
from workbench.store.tables import metadata, projects

# This extended attribute holds the project's ID. It moves with its folder, and neither git nor a plain copy copies it.
MARK = "user.routine-workbench"


class Project(Struct, frozen=True):
    id: str
    folder: str
    covers_subfolders: bool


_PROJECTS = select(projects.c.id, projects.c.folder, projects.c.covers_subfolders)


def _one(connection: Connection, **key: str) -> Project | None:
    row = connection.execute(_PROJECTS.filter_by(**key)).first()
    return Project(*row) if row else None


def _mark_of(folder: Path) -> str | None:
    with suppress(OSError, AttributeError):  # not every system has extended attributes
        return os.getxattr(folder, MARK).hex()
    return None


def _leave_mark(project: Project) -> None:
    with suppress(OSError, AttributeError):
        os.setxattr(project.folder, MARK, bytes.fromhex(project.id))


def find(store: Database, folder: Path, exact: bool) -> Project | None:
    """The project at `folder` or, unless `exact`, the nearest one above it. A moved project gets its new path here."""
    places = [folder] if exact else [folder, *folder.parents]
    for place in places:
        with store.read() as connection:
            project = _one(connection, folder=str(place))
            mark = _mark_of(place)
            marked = _one(connection, id=mark) if mark and not project else None
        if marked and _mark_of(Path(marked.folder)) != mark:
            with store.write() as connection:
                project = _relocate(connection, marked, place)
        if project and (project.covers_subfolders or place == folder):
            return project
    return None


def register(store: Database, folder: Path, covers_subfolders: bool) -> Project:
    """The project at `folder`, which is created if there is none."""
    if not folder.is_dir():
        raise Refusal("unknown_project", f"{folder} is not a folder. Name the project's folder.")
    find(store, folder, exact=True)  # follows a move
    with store.write() as connection:
        if project := _one(connection, folder=str(folder)):
            project = Project(project.id, project.folder, covers_subfolders or project.covers_subfolders)
            connection.execute(
                projects.update().filter_by(id=project.id), {"covers_subfolders": project.covers_subfolders}
            )
        else:
            # A mark from another store is kept, so that both can follow a move.
            mark = _mark_of(folder)
            identity = mark if mark and not _one(connection, id=mark) else secrets.token_hex(16)
            project = Project(identity, str(folder), covers_subfolders)
            connection.execute(projects.insert().values((identity, project.folder, covers_subfolders, True)))
    _leave_mark(project)
    return project


def move(store: Database, old: Path, new: Path) -> Project:
    """Record that the project at `old` is now at `new`. An unused project at `new` is replaced."""
    with store.write() as connection:
        project = _one(connection, folder=str(old))
        there = _one(connection, folder=str(new))
        if project is None or not new.is_dir():
            if there:
                advice = f"{new} is a project already."
            else:
                advice = "Give the folder's former path, and run this in its new one."
            raise Refusal("unknown_project", f"No project is registered at {old}. {advice}")
        if there and there != project:
            if _is_used(connection, there):
                held = "routines, grants, tokens or a history"
                raise Refusal("invalid_input", f"{new} has {held} of its own. Move the project to another folder.")
            remove(connection, projects, id=there.id)
        moved = _relocate(connection, project, new)
    _leave_mark(moved)
    return moved


def _is_used(connection: Connection, project: Project) -> bool:
    columns = (key.parent for table in metadata.sorted_tables for key in table.foreign_keys if key.references(projects))
    return any(connection.scalar(select(column).where(column == project.id).limit(1)) for column in columns)


def _relocate(connection: Connection, project: Project, folder: Path) -> Project:
    connection.execute(projects.update().filter_by(id=project.id), {"folder": str(folder)})
    return Project(project.id, str(folder), project.covers_subfolders)


def stored_path(project: Project, path: Path) -> str:
    """A path as the store keeps it. One inside the project is relative, so that it moves with the project."""
    path = path.resolve()
    return str(path.relative_to(project.folder) if path.is_relative_to(project.folder) else path)


def enclosing_repository(folder: Path) -> Path | None:
    return next((place for place in [folder, *folder.parents] if (place / ".git").exists()), None)
