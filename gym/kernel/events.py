"""Event catalogs, the kernel's own events, and the errors that it raises."""

import re
from collections.abc import Iterator, Mapping
from typing import Self

from engine.protocol.events import Event, Operational, Story

TAG = re.compile(r"[a-z][a-z0-9-]*\.[a-z][a-z0-9-]*/v[1-9][0-9]*")


class DefinitionError(ValueError):
    """A catalog or a spec is wrong, and nothing has started."""


class Misuse(ValueError):
    """A call's arguments are not valid. Nothing was changed."""


class Restless(Exception):
    """Too many events are due at one instant, so the clock might never advance."""


class Catalog(Mapping[str, type[Event]]):
    """Event classes by tag. `a | b` merges two catalogs. Raises DefinitionError for a malformed or repeated tag."""

    def __init__(self, *kinds: type[Event]) -> None:
        self._kinds: dict[str, type[Event]] = {}
        for kind in kinds:
            if not (isinstance(kind, type) and issubclass(kind, Story) != issubclass(kind, Operational)):
                raise DefinitionError(f"{kind!r} must be a class that derives from either Story or Operational.")
            tag = getattr(kind, "tag", "")
            if not TAG.fullmatch(tag):
                raise DefinitionError(f"{kind.__name__} has the tag {tag!r}. Write it as namespace.name/v1.")
            if tag in self._kinds:
                raise DefinitionError(f"{kind.__name__} and {self[tag].__name__} share the tag {tag}. Change one.")
            self._kinds[tag] = kind

    def holds(self, event: Event) -> bool:
        return self._kinds.get(getattr(event, "tag", "")) is type(event)

    def __or__(self, other: "Catalog") -> Self:
        return type(self)(*self.values(), *other.values())

    def __getitem__(self, tag: str) -> type[Event]:
        return self._kinds[tag]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def __len__(self) -> int:
        return len(self._kinds)


class RunStarted(Operational):
    tag = "run.started/v1"
    spec: str


class ClockAdvanced(Story):
    tag = "run.clock-advanced/v1"
    by_ms: int


class HandlerFailed(Operational):
    tag = "run.handler-failed/v1"
    scheduled: str
    attempt: int
    cause: str


class ProgramSucceeded(Operational):
    """The program returned without an exception. This says nothing about its result."""

    tag = "run.program-succeeded/v1"


class ProgramFailed(Operational):
    tag = "run.program-failed/v1"
    cause: str


class ProgramInterrupted(Operational):
    tag = "run.program-interrupted/v1"


class HarnessFailed(Operational):
    tag = "run.harness-failed/v1"
    cause: str


EVENTS = Catalog(
    RunStarted, ClockAdvanced, HandlerFailed, ProgramSucceeded, ProgramFailed, ProgramInterrupted, HarnessFailed
)
