"""The messages between a resident's process and its parent: one JSON object a line, each with the protocol's version.

The parent makes one call at a time. Until its result, the child sends events, and requests for the town.
"""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from workbench.base.json_values import encode

MAX_LINE = 256 << 20


class _Message(Struct, tag=str.lower, forbid_unknown_fields=True, kw_only=True):
    version: Literal[1]


class Start(_Message):
    hosting: str  # as JSON
    routines: Any  # the bundle of pinned versions
    url: str | None  # without it, the town is reached through the parent


class Call(_Message):
    id: int
    method: Literal["resume", "observe", "deliberate", "commit", "standing"]
    arguments: list[Any]


class Response(_Message):
    id: int
    status: int
    headers: list[tuple[str, str]]
    body: bytes


class Request(_Message):
    id: int
    method: str
    target: str
    headers: list[tuple[str, str]]
    body: bytes
    port: int | None = None  # which of a federation's towns it is for


class Told(_Message):
    tag: str
    event: str  # as JSON


class Result(_Message):
    id: int
    value: Any


class Raised(_Message):
    kind: Literal["Denied", "Refusal", "TownRefusal", "HostFailure"]
    code: str
    message: str


from_parent = msgspec.json.Decoder(Start | Call | Response).decode
from_child = msgspec.json.Decoder(Request | Told | Result | Raised).decode


def line(message: _Message) -> bytes:
    return encode(message) + b"\n"
