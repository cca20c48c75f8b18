"""The base classes of events. An event is public: it never holds a secret or private text."""

from collections.abc import Sequence
from typing import ClassVar

from engine.protocol.messages import Wire


class Event(Wire):
    tag: ClassVar[str]  # namespace.name/vN

    def sentence(self) -> str | None:
        """The event's line in a timeline, or None if it is not shown there."""
        return None


class Story(Event):
    """What happened in the world. It holds no real time, port or path, so it is the same however the world is run."""


class Operational(Event):
    """How the run was hosted: requests, processes, model calls and the like."""


def listed(names: Sequence[str]) -> str:
    """The names as in a sentence: "A, B and C"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
