"""Who is calling. The town keeps only the digest of a token."""

import secrets
from collections.abc import Mapping

from pydantic import TypeAdapter
from sqlalchemy import bindparam, select

from engine.change import Change, View
from engine.delivery import Actor
from engine.protocol.messages import Name, TownRefusal
from engine.tables import actors, inserting
from workbench.database import Statement
from workbench.values import digest

_NAME: TypeAdapter[str] = TypeAdapter(Name)
_NAMED = Statement(select(actors.c.id).where(actors.c.name == bindparam("name")))
_BEARER = Statement(select(actors.c.id, actors.c.name).where(actors.c.token_digest == bindparam("token_digest")))
_REGISTER = inserting(actors)


def register(change: Change, name: str) -> str:
    """Make a durable actor, and return its bearer token."""
    if _NAMED.rows(change.connection, {"name": _NAME.validate_python(name)}):
        raise TownRefusal("name_taken", f"The town already has an actor named {name!r}. Choose another name.")
    token = secrets.token_urlsafe(32)
    _REGISTER.rows(change.connection, {"name": name, "token_digest": digest(token.encode()), "at": change.now_ms})
    return token


def verify(view: View, headers: Mapping[str, str]) -> Actor:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        for row in _BEARER.rows(view.connection, {"token_digest": digest(token.encode())}):
            return Actor(*row)
    advice = "Send `Authorization: Bearer TOKEN` with a token of this town."
    raise TownRefusal("unauthorized", f"The caller is not known. {advice}", 401)
