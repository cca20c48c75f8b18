"""What the sandbox runs, and the identity of the engine that runs it."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Annotated, Any, Self

from msgspec import Meta, Struct

from sandboxes.prelude import prelude


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    cpu_ms: Annotated[int, Meta(ge=1, le=600_000)] = 2000
    memory_mb: Annotated[int, Meta(ge=8, le=2048)] = 128
    calls: Annotated[int, Meta(ge=0, le=1_000_000)] = 1000
    output_kb: Annotated[int, Meta(ge=1, le=65_536)] = 4096


@dataclass(frozen=True, eq=False)
class Program:
    """Runs that share a `key` may share a locked-down context."""

    key: str
    javascript: str  # the body of a function that returns the routine
    limits: Limits
    web_globals: str = ""  # a script that runs before the lock-down

    def apart(self, **changes: Any) -> Self:
        """A copy that gets a context of its own."""
        return replace(self, key=os.urandom(8).hex(), **changes)


@cache
def engine_identity() -> str:
    """Changes whenever the same JavaScript could give another outcome."""
    return f"mini-racer {version('mini-racer')}, prelude {hashlib.sha256(prelude().encode()).hexdigest()[:12]}"
