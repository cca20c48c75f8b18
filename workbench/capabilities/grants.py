"""Grants in the store."""

from typing import TypeVar

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, select

from workbench.database import Statement
from workbench.errors import Denied, Refusal
from workbench.store.tables import grants
from workbench.values import encode
from workbench.workspace import Workspace

_KEY = (grants.c.project == bindparam("owner"), grants.c.kind == bindparam("sort"), grants.c.name == bindparam("label"))
_BODY = Statement(select(grants.c.body).where(*_KEY))


class Grant(Struct, tag_field="kind", kw_only=True):
    name: str
    routines: list[str]  # empty for all of the project's routines
    format: int = 1


class FilesGrant(Grant, tag="files", kw_only=True):
    folder: str  # relative to the project's folder, where it is inside that
    write: bool


G = TypeVar("G", bound=Grant)


def _key(project: str, kind: type[Grant], name: str) -> dict[str, str]:
    return {"owner": project, "sort": str(kind.__struct_config__.tag), "label": name}


def keep(connection: Connection, project: str, grant: Grant) -> None:
    if not grant.name or not grant.name.isprintable():
        raise Refusal("invalid_input", f"{grant.name!r} cannot name a grant. Use a word, such as data.")
    key = _key(project, type(grant), grant.name)
    connection.execute(grants.delete().where(*_KEY), key)
    connection.execute(grants.insert().values((*key.values(), encode(grant))))


def granted(space: Workspace, routine: str, kind: type[G], name: str, command: str) -> G:
    """The grant as it stands now. Raises Denied, with the `command` that would give it."""
    key = _key(space.project.id, kind, name)
    with space.store.read() as connection:
        rows = _BODY.rows(connection, key) if name.isprintable() else None
    if not rows:
        raise Denied(f"This project has no {key['sort']} grant named {name[:100]!r}. To give it: {command}")
    grant = msgspec.json.decode(rows[0][0], type=kind)
    if grant.routines and routine not in grant.routines:
        raise Denied(
            f"The grant {name!r} is limited to {', '.join(grant.routines)}. Grant it again with --routine {routine}."
        )
    return grant
