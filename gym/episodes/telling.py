"""Records in a run's own words: instants are days of the run, and an action's name is a verb."""

from datetime import datetime

from engine.protocol.events import Event
from engine.protocol.places import SubPlaceExpired, SubPlaceOpened
from gym.episodes.events import ActorRefused, InBranch
from gym.kernel.run import START_MS
from resident.events import ActionFailed, AppointmentChanged, Decided, Discarded
from workbench.instants import EPOCH, MILLISECOND

FIRST_DAY = (EPOCH + START_MS * MILLISECOND).date()
_INSTANTS: dict[type[Event], str] = {AppointmentChanged: "at", SubPlaceOpened: "expires", SubPlaceExpired: "expired"}
# The other actions read well with spaces for their hyphens.
_PHRASES = {
    "answer-access": "answer a request for access",
    "answer-offer": "answer an offer",
    "give": "give something",
    "leave-on-stoop": "leave something on a stoop",
    "make": "make something",
    "offer": "offer an exchange",
    "open-place": "open a place",
    "pick-up": "pick something up",
    "put-down": "put something down",
    "take-from-stoop": "take something from a stoop",
    "write": "write a letter",
}


def day_and_time(instant: str) -> str:
    at = datetime.fromisoformat(instant)
    return f"Day {(at.date() - FIRST_DAY).days + 1} {at:%H:%M:%S}"


def _doing(action: str) -> str:
    return _PHRASES.get(action) or action.replace("-", " ")


def sentence(event: Event) -> str | None:
    match event:
        case InBranch():
            return (told := sentence(event.event())) and f"In the branch {event.branch}: {told}"
        case Decided(resident=name, action=str(action)):
            return f"{name} decides to {_doing(action)}."
        case Discarded(resident=name):
            return f"{name} was going to {_doing(event.action)}, but the world has changed ({event.reason})."
        case ActionFailed(resident=name):
            return f"{name} tries to {_doing(event.action)}, and fails with {event.reason}."
        case ActorRefused():
            return event.model_copy(update={"action": _doing(event.action)}).sentence()
    if field := _INSTANTS.get(type(event)):
        event = event.model_copy(update={field: day_and_time(getattr(event, field))})
    return event.sentence()
