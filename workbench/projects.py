"""Projects: registered folders. Names, IDs and grants belong to one."""

import secrets
from pathlib import Path

from msgspec import Struct
from sqlalchemy import Connection, select

from workbench.errors import Refusal
from workbench.store.tables import projects


class Project(Struct, frozen=True):
    id: str
    folder: str
    covers_subfolders: bool


def find(connection: Connection, folder: Path, exact: bool) -> Project | None:
    """The project at `folder`, or unless `exact`, the nearest above it."""
    places = [str(place) for place in [folder, *([] if exact else folder.parents)]]
    found = [Project(*row) for row in connection.execute(select(projects).where(projects.c.folder.in_(places)))]
    covering = [project for project in found if project.covers_subfolders or project.folder == str(folder)]
    return max(covering, key=lambda project: len(project.folder), default=None)


def register(connection: Connection, folder: Path, covers_subfolders: bool) -> Project:
    if not folder.is_dir():
        raise Refusal("unknown_project", f"{folder} is not a folder. Name the project's folder.")
    project = find(connection, folder, exact=True)
    if project is None:
        project = Project(secrets.token_hex(16), str(folder), covers_subfolders)
        connection.execute(projects.insert().values((project.id, project.folder, covers_subfolders)))
    elif covers_subfolders and not project.covers_subfolders:
        project = Project(project.id, project.folder, True)
        connection.execute(projects.update().where(projects.c.id == project.id).values(covers_subfolders=True))
    return project


def enclosing_repository(folder: Path) -> Path | None:
    return next((place for place in [folder, *folder.parents] if (place / ".git").exists()), None)
