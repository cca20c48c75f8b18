"""What a resident's host makes public. A decision's input and a routine's messages may be private, so they stay out."""

from typing import Literal

from engine.protocol.events import Event, Operational, Story
from engine.protocol.speech import Speech


class Woke(Story):
    tag = "resident.woke/v1"
    resident: str
    heard: list[Speech]


class Decided(Story):
    tag = "resident.decided/v1"
    resident: str
    mind: str
    choice: str
    action: str | None

    def sentence(self) -> str:
        return f"{self.resident} decides to {self.action or self.choice}."


class MindFailed(Story):
    tag = "resident.mind-failed/v1"
    resident: str
    mind: str
    reason: str

    def sentence(self) -> str:
        return f"{self.resident} reaches no decision: the mind {self.mind} ends with {self.reason}."


class ActionFailed(Story):
    tag = "resident.action-failed/v1"
    resident: str
    action: str
    reason: str

    def sentence(self) -> str:
        return f"{self.resident} tries to {self.action}, and the effector ends with {self.reason}."


Role = Literal["episode", "mind", "effector"]


class RoutineRan(Operational):
    tag = "resident.routine-ran/v1"
    routine: str
    version: str
    role: Role
    status: str


EVENTS: list[type[Event]] = [Woke, Decided, MindFailed, ActionFailed, RoutineRan]
