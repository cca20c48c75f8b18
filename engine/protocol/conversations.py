"""Conversations among any actors, wherever they are. Unlike a letter, a message is public in the town's events."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from engine.protocol.events import Story, listed
from engine.protocol.messages import Command, Name, Page, Position, Query, Wire
from workbench.base.json_values import NotJson, canonical, decode, preview

MAX_PARTICIPANTS = 1000
MAX_PARTS = 20
MAX_DATA_DEPTH = 50


def _plain_json(value: Any) -> Any:
    try:
        return decode(canonical(value, MAX_DATA_DEPTH))
    except NotJson as error:
        raise ValueError(error.describe("data")) from None


class TextPart(Wire):
    type: Literal["text"]
    text: Annotated[str, Field(min_length=1, max_length=16_000)]


class DataPart(Wire):
    type: Literal["data"]
    data: Annotated[Any, AfterValidator(_plain_json)]


Part = Annotated[TextPart | DataPart, Field(discriminator="type")]


class Conversation(Wire):
    conversation: int
    participants: list[str]


class OpenConversation(Command[Conversation]):
    """Open a conversation. The caller is a participant too."""

    path = "/conversations"
    capability = "conversations"
    participants: Annotated[list[Name], Field(min_length=1, max_length=MAX_PARTICIPANTS)]


class Committed(Wire):
    message: int


class SendMessage(Command[Committed]):
    """Send a message to every other participant."""

    path = "/messages"
    capability = "conversations"
    conversation: Position
    parts: Annotated[list[Part], Field(min_length=1, max_length=MAX_PARTS)]


class Message(Wire):
    position: int
    id: int
    conversation: int
    sender: Annotated[str, Field(alias="from")]
    parts: list[Part]
    at: str

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if isinstance(part, TextPart))


class ReadMessages(Query[Page[Message]]):
    """The messages that have reached the actor, of one conversation or of all, in order of arrival."""

    path = "/messages"
    capability = "conversations"
    conversation: Position | None = None
    after: Position = 0


class ConversationOpened(Story):
    tag = "town.conversation-opened/v1"
    conversation: int
    actor: str
    participants: list[str]

    def sentence(self) -> str:
        return f"{self.actor} opens conversation {self.conversation} with {listed(self.participants[1:]) or 'nobody'}."


class MessageCommitted(Story):
    tag = "town.message-committed/v1"
    conversation: int
    message: int
    actor: str
    parts: list[Part]

    def sentence(self) -> str:
        parts = [f"“{part.text}”" if isinstance(part, TextPart) else preview(part.data) for part in self.parts]
        return f"{self.actor} sends message {self.message} in conversation {self.conversation}: {' '.join(parts)}"
