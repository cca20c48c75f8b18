"""Comparing the stories of two runs, or of two branches."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from engine.protocol.events import Story
from gym.episodes.telling import day_and_time, sentence
from gym.kernel.ledger import Record


class Told(Struct):
    number: int  # in its own ledger
    at: str
    tag: str
    event: dict[str, Any]
    sentence: str | None

    def __str__(self) -> str:
        return f"record {self.number} on {day_and_time(self.at)}: {self.sentence or self.tag}"


class Difference(Struct):
    """A side is None where its story has ended."""

    position: int  # among the story's records, from 1
    before: Told | None
    after: Told | None


def story_of(records: Iterable[Record]) -> list[Record]:
    return [record for record in records if isinstance(record.event, Story)]


def first_difference(before: Sequence[Record], after: Sequence[Record]) -> Difference | None:
    for position, (one, other) in enumerate(zip_longest(before, after), 1):
        if not (one and other and (one.at, one.event) == (other.at, other.event)):
            return Difference(position, _told(one), _told(other))
    return None


def _told(record: Record | None) -> Told | None:
    if not record:
        return None
    return Told(
        record.number, record.at, record.event.tag, record.event.model_dump(mode="json"), sentence(record.event)
    )
