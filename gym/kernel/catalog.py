"""The closed set of event classes that a ledger may hold."""

import re
from collections.abc import Iterable

from engine.protocol.events import Event, Operational, Story

TAG = re.compile(r"[a-z][a-z0-9-]*\.[a-z][a-z0-9-]*/v[1-9][0-9]*")


class Catalog(dict[str, type[Event]]):
    """Classes by tag. Raises ValueError for a malformed or repeated tag, and for a class that is not marked."""

    def __init__(self, *groups: Iterable[type[Event]]) -> None:
        for kind in (kind for group in groups for kind in group):
            if not TAG.fullmatch(tag := getattr(kind, "tag", "")):
                raise ValueError(f"{kind.__name__} has the tag {tag!r}. Write it as namespace.name/v1.")
            if issubclass(kind, Story) == issubclass(kind, Operational):
                raise ValueError(f"{kind.__name__} must derive from either Story or Operational.")
            if self.setdefault(tag, kind) is not kind:
                raise ValueError(f"{kind.__name__} and {self[tag].__name__} share the tag {tag}. Change one.")
