"""A project's grants in the store, and whether they allow a call at this moment."""

import re
import shlex

import msgspec
from sqlalchemy import Connection, bindparam, select

from workbench.base.json_values import encode
from workbench.capabilities import registry
from workbench.capabilities.provider import Grant, Need
from workbench.capabilities.secrets import Secrets
from workbench.database import Statement, put
from workbench.errors import Denied, Refusal
from workbench.store.tables import grants
from workbench.workspace import Workspace

_BODY = Statement(select(grants.c.body).filter_by(**{key: bindparam(key) for key in ("project", "kind", "name")}))


def keep(connection: Connection, project: str, grant: Grant) -> None:
    """Store a grant in place of any with the same kind and name. Raises Refusal for an invalid name or variable."""
    if not grant.name or not grant.name.isprintable():
        raise Refusal("invalid_input", f"{grant.name!r} cannot name a grant. Use a word, such as data.")
    if not all(re.fullmatch("[A-Z_][A-Z0-9_]*", variable) for variable in grant.variables()):
        advice = "Give the variable's name in capitals, such as API_TOKEN, without a $."
        raise Refusal("invalid_input", f"A secret is named by its environment variable, never by its value. {advice}")
    put(connection, grants, project=project, kind=grant.kind(), name=grant.name, body=encode(grant))


def listed(connection: Connection, project: str) -> list[Grant]:
    """The project's grants. One whose provider is not installed allows nothing, and is left out."""
    types = registry.grant_types()
    rows = select(grants.c.kind, grants.c.body).filter_by(project=project).order_by(grants.c.kind, grants.c.name)
    return [msgspec.json.decode(body, type=types[kind]) for kind, body in connection.execute(rows) if kind in types]


def granted(space: Workspace, routine: str | None, grant_type: type[Grant], need: Need) -> tuple[Grant, Secrets]:
    """The current grant that allows `need`, and its secrets. Raises Denied, with the command that would allow it."""
    kind, name = grant_type.kind(), need.grant
    with space.store.read() as connection:
        key = {"project": space.project.id, "kind": kind, "name": name}
        rows = _BODY.rows(connection, key) if name.isprintable() else None
    if not rows:
        command = _command(grant_type, need)
        raise Denied(f"This project has no {kind} grant named {name[:100]!r}. To give it: {command}")
    grant = msgspec.json.decode(rows[0][0], type=grant_type)
    if grant.routines and routine not in grant.routines:
        advice = f"Grant it again with --routine {routine}." if routine else "Name one of those as the routine."
        raise Denied(f"The grant {name!r} is limited to {', '.join(grant.routines)}. {advice}")
    secrets = Secrets(grant.variables(), name)
    if cause := grant.refusal(space, need.right, secrets):
        raise Denied(
            f"The {kind} grant {name!r} {cause.removesuffix('.')}. To replace it: {_command(grant_type, need)}"
        )
    return grant, secrets


def _command(grant_type: type[Grant], need: Need) -> str:
    name = shlex.quote(need.grant[:100])
    return f"workbench grant {grant_type.kind()} {name} {grant_type.example_arguments(need.right)}"
