"""Records in a run's own words: instants are days of the run."""

from datetime import datetime

from engine.protocol.events import Event
from engine.protocol.places import SubPlaceExpired, SubPlaceOpened
from gym.episodes.events import InBranch
from gym.kernel.run import START_MS
from resident.events import AppointmentChanged
from workbench.base.instants import EPOCH, MILLISECOND

FIRST_DAY = (EPOCH + START_MS * MILLISECOND).date()
_INSTANTS: dict[type[Event], str] = {AppointmentChanged: "at", SubPlaceOpened: "expires", SubPlaceExpired: "expired"}


def day_and_time(instant: str) -> str:
    at = datetime.fromisoformat(instant)
    return f"Day {(at.date() - FIRST_DAY).days + 1} {at:%H:%M:%S}"


def sentence(event: Event) -> str | None:
    if isinstance(event, InBranch):
        return (told := sentence(event.event())) and f"In the branch {event.branch}: {told}"
    if field := _INSTANTS.get(type(event)):
        event = event.model_copy(update={field: day_and_time(getattr(event, field))})
    return event.sentence()
