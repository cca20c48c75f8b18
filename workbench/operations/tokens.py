"""Tokens, by which callers of the HTTP API and the pages act in a project."""

import secrets

from msgspec import Struct
from sqlalchemy import bindparam, select

from workbench.base.instants import instant_text, real_now_ms
from workbench.base.json_values import digest
from workbench.database import Statement, remove
from workbench.errors import Refusal
from workbench.operations.registry import SCOPES, Scope, operation
from workbench.store.tables import tokens
from workbench.workspace import Workspace

_SCOPE = Statement(select(tokens.c.scope).filter_by(project=bindparam("project"), digest=bindparam("digest")))


class Token(Struct, omit_defaults=True):
    name: str
    scope: str
    created_at: str
    token: str | None = None  # shown once, when it is made


class Tokens(Struct):
    tokens: list[Token]


def new_token() -> str:
    return f"rwb_{secrets.token_urlsafe(32)}"


@operation()
def create_token(space: Workspace, name: str, scope: Scope = "run") -> Token:
    """Make a token. Only its hash is stored, so its value cannot be shown again."""
    if scope not in SCOPES or not (name.isprintable() and name):
        raise Refusal("invalid_input", f"A token needs a name, and one of the scopes {', '.join(SCOPES)}.")
    project = space.project
    token = new_token()
    now = real_now_ms()
    with space.store.write() as connection:
        if connection.scalar(select(tokens.c.name).filter_by(project=project.id, name=name)):
            raise Refusal("name_taken", f"A token is already named {name!r}. Revoke it, or choose another name.")
        connection.execute(tokens.insert().values((project.id, name, digest(token.encode()), scope, now)))
    return Token(name, scope, instant_text(now), token)


@operation()
def list_tokens(space: Workspace) -> Tokens:
    listed = (
        select(tokens.c.name, tokens.c.scope, tokens.c.at).filter_by(project=space.project.id).order_by(tokens.c.name)
    )
    with space.store.read() as connection:
        return Tokens([Token(name, scope, instant_text(at)) for name, scope, at in connection.execute(listed).all()])


@operation()
def revoke_token(space: Workspace, name: str) -> Tokens:
    """Revoke a token, and return those that are left."""
    project = space.project
    with space.store.write() as connection:
        if not remove(connection, tokens, project=project.id, name=name):
            raise Refusal(
                "not_found", f"This project has no token named {name!r}. `workbench token list` shows those it has."
            )
    return list_tokens(space)


def scope_of(space: Workspace, token: str) -> Scope | None:
    """The token's scope, or None if it is not a token of this project."""
    key = {"project": space.project.id, "digest": digest(token.encode(errors="replace"))}
    with space.store.read() as connection:
        return next((scope for (scope,) in _SCOPE.rows(connection, key)), None)
