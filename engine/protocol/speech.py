"""Speech at one exact place, and the cursor that reads it."""

from typing import Annotated

from pydantic import Field

from engine.protocol.events import Story, listed
from engine.protocol.messages import Command, NotBlank, Position, Query, Wire

MAX_SPEECH = 2000

Words = Annotated[str, Field(max_length=MAX_SPEECH), NotBlank]


class Said(Wire):
    place: str


class Speak(Command[Said]):
    """Say something to those who are at the same place."""

    path = "/speech"
    verb = "speak"
    text: Words


class Speech(Wire):
    speaker: Annotated[str, Field(alias="from")]
    place: str
    text: str
    at: str


class Heard(Wire):
    """The speech between two positions. `more` says that another page follows."""

    speech: list[Speech]
    after: int
    through: int
    more: bool


class Hear(Query[Heard]):
    """Read the speech after the cursor, oldest first. Reading does not move the cursor."""

    path = "/speech"


class Cursor(Wire):
    through: int


class Acknowledge(Command[Cursor]):
    """Move the cursor forward."""

    path = "/speech/cursor"
    through: Position


class Spoke(Story):
    tag = "town.spoke/v1"
    actor: str
    place: str
    text: str
    heard_by: list[str]

    def sentence(self) -> str:
        hearers = f"{listed(self.heard_by) or 'Nobody'} {'hear' if len(self.heard_by) > 1 else 'hears'} it."
        return f"{self.actor} says “{self.text}” at {self.place}. {hearers}"
