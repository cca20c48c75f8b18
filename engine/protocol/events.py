"""An event is a public fact: it never holds a secret or private text."""

from collections.abc import Sequence
from typing import ClassVar

from engine.protocol.messages import Wire


class Event(Wire):
    tag: ClassVar[str]  # namespace.name/vN

    def sentence(self) -> str | None:
        """How a timeline tells it, if it does."""
        return None


class Story(Event):
    """What happened in the world. It holds no real time, port or path, so it is the same however the world is run."""


class Operational(Event):
    """What the machinery did."""


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
