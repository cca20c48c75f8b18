"""Private letters between actors. Events name a letter by its ID alone."""

from typing import Annotated

from pydantic import Field

from engine.protocol.events import Story
from engine.protocol.messages import PAGE, Command, Name, NotBlank, Page, Position, Query, Wire

MAX_LETTER = 4000


class Sent(Wire):
    letter: int


class SendLetter(Command[Sent]):
    path = "/letters"
    verb = "write"
    used_from = "anywhere"
    capability = "letters"
    to: Name
    text: Annotated[str, Field(max_length=MAX_LETTER), NotBlank]


class Letter(Wire):
    id: int
    sender: Annotated[str, Field(alias="from")]
    text: str
    at: str


class ReadLetters(Query[Page[Letter]]):
    """The pending letters, in order of arrival. Reading leaves them pending."""

    path = "/letters"
    capability = "letters"
    after: Position = 0


class Acknowledged(Wire):
    letters: list[int]


class AcknowledgeLetters(Command[Acknowledged]):
    path = "/letters/acknowledge"
    capability = "letters"
    letters: Annotated[list[Position], Field(min_length=1, max_length=PAGE)]


class LetterSent(Story):
    tag = "town.letter-sent/v1"
    letter: int
    actor: str
    to: str

    def sentence(self) -> str:
        return f"{self.actor} sends letter {self.letter} to {self.to}."


class LetterAcknowledged(Story):
    tag = "town.letter-acknowledged/v1"
    letter: int
    actor: str

    def sentence(self) -> str:
        return f"{self.actor} acknowledges letter {self.letter}."
