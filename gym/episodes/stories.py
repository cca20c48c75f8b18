"""A run's story in words, and where two stories differ."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from engine.protocol.events import Event, Story
from engine.protocol.places import SubPlaceExpired, SubPlaceOpened
from gym.episodes.events import InBranch
from gym.kernel.ledger import Record
from gym.kernel.run import START_MS
from resident.events import AppointmentChanged
from workbench.base.instants import EPOCH, MILLISECOND
from workbench.base.json_values import preview

FIRST_DAY = (EPOCH + START_MS * MILLISECOND).date()
_INSTANTS: dict[type[Event], str] = {AppointmentChanged: "at", SubPlaceOpened: "expires", SubPlaceExpired: "expired"}


def day_and_time(instant: str) -> str:
    at = datetime.fromisoformat(instant)
    return f"Day {(at.date() - FIRST_DAY).days + 1} {at:%H:%M:%S}"


def sentence(event: Event) -> str | None:
    """The event's sentence, if it has one, with its times written as days of the run."""
    if isinstance(event, InBranch):
        text = sentence(event.event())
        return f"In the branch {event.branch}: {text}" if text else None
    if field := _INSTANTS.get(type(event)):
        event = event.model_copy(update={field: day_and_time(getattr(event, field))})
    return event.sentence()


class StoryRecord(Struct):
    number: int  # in its own ledger
    at: str
    tag: str
    event: dict[str, Any]
    sentence: str | None

    def __str__(self) -> str:
        return f"record {self.number} on {day_and_time(self.at)}: {self.sentence or self.tag}"


class Difference(Struct):
    """The first records at which two stories differ. A side is None if its story has ended."""

    position: int  # among the story's records, from 1
    before: StoryRecord | None
    after: StoryRecord | None


def story_of(records: Iterable[Record]) -> list[Record]:
    return [record for record in records if isinstance(record.event, Story)]


def first_difference(before: Sequence[Record], after: Sequence[Record]) -> Difference | None:
    for position, (one, other) in enumerate(zip_longest(before, after), 1):
        if not (one and other and (one.at, one.event) == (other.at, other.event)):
            return Difference(position, _story_record(one), _story_record(other))
    return None


def difference_lines(difference: Difference, before: str, after: str) -> list[str]:
    """Describe the difference for the terminal. `before` and `after` name the two sides."""
    lines = [f"The first difference is record {difference.position} of the story:"]
    for name, record in (before, difference.before), (after, difference.after):
        if record:
            lines += [f"  {name:9} {record}", f"{'':12}{preview(record.event, 400)}"]
        else:
            lines.append(f"  {name:9} its story has ended")
    return lines


def _story_record(record: Record | None) -> StoryRecord | None:
    if not record:
        return None
    return StoryRecord(
        record.number, record.at, record.event.tag, record.event.model_dump(mode="json"), sentence(record.event)
    )
