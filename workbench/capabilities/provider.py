"""What every provider of capabilities works with: its grant, and the plan of a call."""

import codecs
import re
import shlex
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, select

from workbench.base.json_values import encode
from workbench.database import Statement, put
from workbench.errors import CapabilityError, Denied, Refusal
from workbench.store.tables import grants
from workbench.workspace import Workspace

# Python knows these as codecs, but no file is saved in them, and some take quadratic time.
NOT_ENCODINGS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined"}
S = TypeVar("S", bound=Struct)
_BODY = Statement(select(grants.c.body).filter_by(**{key: bindparam(key) for key in ("project", "kind", "name")}))


class Plan(NamedTuple):
    target: str  # what it acts on, for people
    writes: bool
    carry_out: Callable[[], Any]


class NothingDone(CapabilityError):
    """A failure after which nothing can have changed."""


def shaped(call_input: Any, shape: type[S]) -> S:
    try:
        return msgspec.convert(call_input, shape)
    except msgspec.ValidationError as error:
        raise CapabilityError(
            "invalid_input", f"{error}. It takes {', '.join(shape.__struct_encode_fields__)}."
        ) from None


def as_text(data: bytes, encoding: str, what: str) -> str:
    try:
        if codecs.lookup(encoding).name in NOT_ENCODINGS:
            raise LookupError
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        advice = 'Give its `encoding`, such as "windows-1252" or "utf-16", or have it saved as UTF-8.'
        raise CapabilityError("not_text", f"{what} is not {encoding} text. {advice}") from None
    except (LookupError, ValueError):
        raise CapabilityError("invalid_input", f"{encoding!r} is not a known `encoding`.") from None


class Grant(Struct, tag_field="kind", kw_only=True):
    name: str
    routines: list[str]  # empty for all of the project's routines
    format: int = 1

    @classmethod
    def kind(cls) -> str:
        return str(cls.__struct_config__.tag)

    def variables(self) -> list[str]:
        """The environment variables that hold its secrets."""
        return []

    def right(self) -> str:
        """What it allows, for people."""
        raise NotImplementedError


class FilesGrant(Grant, tag="files", kw_only=True):
    folder: str  # relative to the project's folder, where it is inside that
    write: bool

    def right(self) -> str:
        return f"read{' and write' if self.write else ''} {self.folder}"


class HttpGrant(Grant, tag="http", kw_only=True):
    url: str
    write: bool
    bearer_env: str | None
    basic_env: str | None
    header_env: dict[str, str]
    query_env: dict[str, str]

    def variables(self) -> list[str]:
        return [*filter(None, [self.bearer_env, self.basic_env]), *self.header_env.values(), *self.query_env.values()]

    def right(self) -> str:
        return f"{'send any request to' if self.write else 'read'} {self.url}"


class McpGrant(Grant, tag="mcp", kw_only=True):
    command: list[str]
    url: str | None
    tools: list[str]
    read_tools: list[str]  # the operator's word that they change nothing
    env: dict[str, str]
    secret_env: list[str]
    bearer_env: str | None

    def variables(self) -> list[str]:
        return [*filter(None, [self.bearer_env]), *self.secret_env]

    def right(self) -> str:
        tools = [*self.tools, *(f"{tool} (reads only)" for tool in self.read_tools)]
        return f"call {', '.join(tools)} of {self.url or shlex.join(self.command)}"


AnyGrant = FilesGrant | HttpGrant | McpGrant
G = TypeVar("G", bound=Grant)


def keep(connection: Connection, project: str, grant: Grant) -> None:
    if not grant.name or not grant.name.isprintable():
        raise Refusal("invalid_input", f"{grant.name!r} cannot name a grant. Use a word, such as data.")
    if not all(re.fullmatch("[A-Z_][A-Z0-9_]*", variable) for variable in grant.variables()):
        advice = "Give the variable's name in capitals, such as API_TOKEN, without a $."
        raise Refusal("invalid_input", f"A secret is named by its environment variable, never by its value. {advice}")
    put(connection, grants, project=project, kind=grant.kind(), name=grant.name, body=encode(grant))


def listed(connection: Connection, project: str) -> list[AnyGrant]:
    bodies = select(grants.c.body).where(grants.c.project == project).order_by(grants.c.kind, grants.c.name)
    decode = msgspec.json.Decoder(AnyGrant).decode
    return [decode(body) for body in connection.scalars(bodies)]


def granted(space: Workspace, routine: str, kind: type[G], name: str, command: str) -> G:
    """The grant as it stands now. Raises Denied, with the `command` that would give it."""
    key = {"project": space.project.id, "kind": kind.kind(), "name": name}
    with space.store.read() as connection:
        rows = _BODY.rows(connection, key) if name.isprintable() else None
    if not rows:
        raise Denied(f"This project has no {kind.kind()} grant named {name[:100]!r}. To give it: {command}")
    grant = msgspec.json.decode(rows[0][0], type=kind)
    if grant.routines and routine not in grant.routines:
        raise Denied(
            f"The grant {name!r} is limited to {', '.join(grant.routines)}. Grant it again with --routine {routine}."
        )
    return grant
