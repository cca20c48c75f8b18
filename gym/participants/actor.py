"""A participant as Python code drives it: the town's requests, and conversations."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from engine.protocol.conversations import Message, OpenConversation, ReadMessages, SendMessage
from engine.protocol.messages import Answer, Command, Query
from engine.protocol.speech import Acknowledge, Hear, Speak, Speech
from gym.faults.links import Who, name_of
from gym.kernel.durations import Duration, duration_ms, duration_text
from gym.towns.events import EndpointMessageReceived, EndpointMessageSent
from gym.towns.town import Town
from resident.client import TownClient

# Lets the rest of the run go on until a condition holds or a deadline, if there is one, has come.
Wait = Callable[[Callable[[], bool], int | None], Awaitable[bool]]
MessagePart = str | dict[str, Any]


class NetworkError(Exception):
    """No message came."""


class Endpoint:
    """One actor's access to the town. Each message is received once, here or through a socket.

    A request that the town refuses raises TownRefusal.
    """

    def __init__(self, town: Town, name: str, client: TownClient, wait: Wait) -> None:
        self.name = name
        self.client = client
        self.requests = 0
        self.fetched = 0  # how many messages were read from the town
        self.position = 0  # of the last of those
        self.unreceived: OrderedDict[int, Message] = OrderedDict()
        self._by_conversation: defaultdict[int, deque[int]] = defaultdict(deque)
        self._town = town
        self._run = town.run
        self._wait = wait

    async def ask(self, query: Query[Answer]) -> Answer:
        return await self.client.ask(query)

    async def do(self, command: Command[Answer]) -> Answer:
        self.requests += 1
        return await self.client.do(command, f"endpoint/{self.requests}")

    async def speak(self, text: str) -> None:
        await self.do(Speak(text=text))

    async def hear(self) -> list[Speech]:
        """The speech that has arrived since the last call."""
        speech: list[Speech] = []
        while (page := await self.ask(Hear())).speech:
            speech += page.speech
            await self.do(Acknowledge(through=page.through))
            if not page.more:
                break
        return speech

    async def sleep(self, span: Duration) -> None:
        await self._wait(lambda: False, self._run.after(span))

    async def open(self, *participants: Who) -> "Socket":
        opened = await self.do(OpenConversation(participants=list(map(name_of, participants))))
        return Socket(self, opened.conversation)

    async def socket(self, conversation: "int | Socket") -> "Socket":
        """This endpoint's side of a conversation. An outsider is refused."""
        address = conversation if isinstance(conversation, int) else conversation.conversation
        await self.ask(ReadMessages(conversation=address, after=self.position))
        return Socket(self, address)

    async def send(self, conversation: int, *parts: MessagePart) -> int:
        """A part is text, or {"type": "data", "data": JSON}. Returns the message's ID."""
        given = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
        sent = await self.do(SendMessage.model_validate({"conversation": conversation, "parts": given}))
        self._run.emit(EndpointMessageSent(endpoint=self.name, conversation=conversation, message=sent.message))
        return sent.message

    async def receive(self, conversation: int | None = None, within: Duration | None = None) -> Message:
        """The next message, of one conversation or of any. The run goes on until it comes. Raises NetworkError."""
        deadline = None if within is None else self._run.after(within)
        while not (message := await self._take(conversation)):
            if not await self._wait(partial(self._has_more_than, self.fetched), deadline):
                span = "" if within is None else f" within {duration_text(duration_ms(within))}"
                place = "" if conversation is None else f" in conversation {conversation}"
                raise NetworkError(f"{self.name} received no message{place}{span}. {self._town.why_silent(self.name)}")
        return message

    async def arrived(self, conversation: int | None = None) -> list[Message]:
        """Receive all that has arrived, without waiting."""
        messages = []
        while message := await self._take(conversation):
            messages.append(message)
        return messages

    async def _take(self, conversation: int | None) -> Message | None:
        while self._has_more_than(self.fetched):
            for message in (await self.ask(ReadMessages(after=self.position))).items:
                if message.position > self.position:  # another task of the program may have read it meanwhile
                    self.keep(message)
        if conversation is None and self.unreceived:
            conversation = next(iter(self.unreceived.values())).conversation
        if conversation is None or not self._by_conversation.get(conversation):
            return None
        message = self.unreceived.pop(self._by_conversation[conversation].popleft())
        self._run.emit(
            EndpointMessageReceived(
                endpoint=self.name, conversation=conversation, message=message.id, sender=message.sender
            )
        )
        return message

    def _has_more_than(self, count: int) -> bool:
        return self._town.messages_arrived[self.name] > count

    def keep(self, message: Message) -> None:
        self.fetched += 1
        self.position = message.position
        self.unreceived[message.position] = message
        self._by_conversation[message.conversation].append(message.position)


@dataclass(frozen=True)
class Socket:
    """A conversation, bound to one endpoint."""

    endpoint: Endpoint
    conversation: int

    async def send(self, *parts: MessagePart) -> int:
        return await self.endpoint.send(self.conversation, *parts)

    async def receive(self, within: Duration | None = None) -> Message:
        return await self.endpoint.receive(self.conversation, within)

    async def arrived(self) -> list[Message]:
        return await self.endpoint.arrived(self.conversation)
