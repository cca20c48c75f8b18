"""A version: one immutable attempt at a task."""

import re
from typing import Any, Self

import msgspec
from msgspec import Struct

from workbench.values import canonical, digest

FORMAT = 1
ENTRY = "routine.ts"


class Code(Struct, frozen=True):
    """A version's stored form. Paths are relative to the routine's folder."""

    format: int
    task: str
    sources: dict[str, str]
    javascript: str
    source_map: dict[str, Any]
    web_globals: str
    engine: str

    def packages(self) -> list[str]:
        found = (re.match(r"node_modules/((@[^/]+/)?[^/]+)", name) for name in self.source_map["sources"])
        return sorted({package[1] for package in found if package})


class Version(Struct, frozen=True):
    id: str
    body: bytes
    code: Code

    @classmethod
    def of(cls, code: Code) -> Self:
        body = canonical(msgspec.structs.asdict(code))
        return cls(digest(body), body, code)

    @classmethod
    def decode(cls, body: bytes, checked_id: str | None = None) -> Self:
        return cls(checked_id or digest(body), body, msgspec.json.decode(body, type=Code))
