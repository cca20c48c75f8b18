"""The events of a resident's host.

They are public, so they hold no prompt, reply, letter, query, activity, or input of a decision.
"""

from typing import Literal

from engine.protocol.events import Event, Operational, Story
from engine.protocol.speech import Speech
from resident.decisions import Blame

Attachment = Literal["town", "hearth", "traveling"]
Change = Literal["makes", "keeps", "replaces", "cancels"]
Role = Literal["episode", "mind", "effector"]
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


def doing(action: str) -> str:
    """The action as a phrase for a sentence, such as "write a letter"."""
    return _PHRASES.get(action) or action.replace("-", " ")


class Woke(Story):
    tag = "resident.woke/v1"
    resident: str
    why: list[str]
    heard: list[Speech]
    letters: list[int]


class Consulted(Story):
    tag = "resident.consulted/v1"
    resident: str
    source: str

    def sentence(self) -> str:
        return f"{self.resident} reads the source {self.source}."


class Decided(Story):
    tag = "resident.decided/v1"
    resident: str
    mind: str
    choice: str
    action: str | None

    def sentence(self) -> str:
        return f"{self.resident} decides to {doing(self.action or self.choice)}."


class Discarded(Story):
    tag = "resident.discarded/v1"
    resident: str
    mind: str
    action: str
    reason: str

    def sentence(self) -> str:
        return f"{self.resident} was going to {doing(self.action)}, but the world has changed ({self.reason})."


class MindFailed(Story):
    tag = "resident.mind-failed/v1"
    resident: str
    mind: str
    reason: str
    fault: Blame

    def sentence(self) -> str:
        return f"{self.resident} reaches no decision: the mind {self.mind} ends with {self.reason}."


class ActionFailed(Story):
    tag = "resident.action-failed/v1"
    resident: str
    action: str
    reason: str

    def sentence(self) -> str:
        return f"{self.resident} tries to {doing(self.action)}, and fails with {self.reason}."


class InputRefused(Operational):
    """Why an action failed with `invalid_input`, in the words of the effector's own schema."""

    tag = "resident.input-refused/v1"
    resident: str
    action: str
    problem: str

    def sentence(self) -> str:
        return f"{self.resident}'s input does not fit {self.action}: {self.problem}."


class AppointmentChanged(Story):
    tag = "resident.appointment-changed/v1"
    resident: str
    change: Change
    at: str

    def sentence(self) -> str:
        return f"{self.resident} {self.change} a private appointment, for {self.at}."


class Attached(Story):
    tag = "resident.attached/v1"
    resident: str
    to: Attachment

    def sentence(self) -> str | None:
        sentences = {"hearth": f"{self.resident} is at home.", "traveling": f"{self.resident} is between towns."}
        return sentences.get(self.to)


class InferenceStarted(Operational):
    tag = "resident.inference-started/v1"
    resident: str
    model: str

    def sentence(self) -> str:
        return f"{self.resident} asks {self.model}."


class InferenceEnded(Operational):
    """Counts that the server did not give are None. `charged` is what the call takes from a token budget."""

    tag = "resident.inference-ended/v1"
    resident: str
    model: str
    served_by: str | None
    failure: str | None
    prompt_tokens: int | None
    completion_tokens: int | None
    charged: int

    def sentence(self) -> str:
        if self.failure:
            return f"{self.model} fails with {self.failure} for {self.resident}."
        return f"{self.model} answers {self.resident}."


class ReplyRecalled(Operational):
    """A kept reply replaced a call. `charged` is what that call cost, so a budget runs out at the same point."""

    tag = "resident.reply-recalled/v1"
    resident: str
    model: str
    charged: int


class RoutineRan(Operational):
    tag = "resident.routine-ran/v1"
    routine: str
    version: str
    role: Role
    status: str


EVENTS: list[type[Event]] = [
    Woke,
    Consulted,
    Decided,
    Discarded,
    MindFailed,
    ActionFailed,
    InputRefused,
    AppointmentChanged,
    Attached,
    InferenceStarted,
    InferenceEnded,
    ReplyRecalled,
    RoutineRan,
]
