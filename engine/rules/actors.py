"""Actors and their credentials, which the operator gives and revokes. The town keeps only the digest of a token."""

import re
import secrets

from pydantic import TypeAdapter

from engine.change import Change, View
from engine.delivery import Actor
from engine.protocol.messages import Name, TownRefusal, validated
from engine.protocol.proofs import PUBLIC_KEY
from engine.statements import inserting, selecting, updating
from engine.tables import actors
from workbench.base.json_values import digest

_NAME: TypeAdapter[str] = TypeAdapter(Name)
_NAMED = selecting(actors, "id token_digest public_key", by="name")
_KEY_HOLDER = selecting(actors, "id", by="public_key")
_ADD = inserting(actors)
_SET_CREDENTIAL = updating(actors, "token_digest public_key generation at", by="name")


def named(view: View, name: str) -> Actor:
    if row := view.first(_NAMED, name=name):
        return Actor(row[0], name)
    raise TownRefusal("unknown_actor", f"The town has no actor named {name!r}. Check its spelling.", 404)


def other(view: View, actor: Actor, name: str) -> Actor:
    """The actor named `name`. Raises TownRefusal if there is none, or if it is `actor` itself."""
    if name == actor.name:
        raise TownRefusal("same_actor", f"{name} cannot be both sides of this. Name another actor.")
    return named(view, name)


def reserve(change: Change, name: str) -> bool:
    """Make an actor without a credential, unless the name is known. Returns whether it was new."""
    if change.rows(_NAMED, name=validated(_NAME.validate_python, name)):
        return False
    change.write(_ADD, name=name, token_digest=None, public_key=None, generation=0)
    return True


def register(change: Change, name: str) -> str:
    """Give a person a bearer token, and return it."""
    token = secrets.token_urlsafe(32)
    _give(change, name, digest(token.encode()), None)
    return token


def admit(change: Change, name: str, public_key: str) -> None:
    """Let a resident sign as `name`."""
    if not re.fullmatch(PUBLIC_KEY, public_key):
        advice = "Give the `public_key` in the resident's identity file."
        raise TownRefusal("invalid_input", f"A public key is 64 lower-case hexadecimal digits. {advice}", 422)
    if change.rows(_KEY_HOLDER, public_key=public_key):
        raise TownRefusal("key_taken", "An actor of this town already has that key. Give each resident its own.")
    _give(change, name, None, public_key)


def revoke(change: Change, name: str) -> None:
    """Remove an actor's credential. The actor keeps everything else, and can be given a new credential."""
    change.write(_SET_CREDENTIAL, name=named(change, name).name, token_digest=None, public_key=None, generation=0)


def _give(change: Change, name: str, token_digest: str | None, public_key: str | None) -> None:
    reserve(change, name)
    if any(change.first(_NAMED, name=name)[1:]):
        advice = "Choose another name, or revoke that one first."
        raise TownRefusal("name_taken", f"{name} already has a token or a key in this town. {advice}")
    change.write(_SET_CREDENTIAL, name=name, token_digest=token_digest, public_key=public_key, generation=0)
