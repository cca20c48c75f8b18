"""Conversations and letters, for the actors that the episode drives."""

from engine.protocol.conversations import Message, OpenConversation, SendMessage
from engine.protocol.letters import AcknowledgeLetters, Letter, ReadLetters
from engine.protocol.messages import Position
from gym.episodes.capabilities.registry import Span, capability
from gym.episodes.capabilities.towns import Who
from gym.episodes.stage import Stage
from gym.towns.endpoint import NetworkError
from workbench.errors import CapabilityError


class Opening(Who, OpenConversation):
    pass


class Sending(Who, SendMessage):
    pass


class Reading(Who):
    conversation: Position


class Awaiting(Reading):
    within: Span | None = None


class Collecting(Who, AcknowledgeLetters):
    pass


@capability("gym.open")
async def open_conversation(stage: Stage, given: Opening) -> object:
    return await stage.act(given.who, OpenConversation(participants=given.participants))


@capability("gym.send")
async def send(stage: Stage, given: Sending) -> object:
    with stage.noting_refusal(given.who, "send"):
        return {"message": await stage.actor(given.who).send(given.conversation, *given.model_dump()["parts"])}


@capability("gym.arrived")
async def arrived(stage: Stage, given: Reading) -> list[Message]:
    return await (await stage.actor(given.who).socket(given.conversation)).arrived()


@capability("gym.receive")
async def receive(stage: Stage, given: Awaiting) -> Message:
    socket = await stage.actor(given.who).socket(given.conversation)
    try:
        stage.residents.allow_activations()
        return await socket.receive(given.within)
    except NetworkError as error:
        raise CapabilityError("no_message", str(error)) from None


@capability("gym.letters")
async def letters(stage: Stage, given: Who) -> list[Letter]:
    return (await stage.actor(given.who).ask(ReadLetters())).items


@capability("gym.acknowledge")
async def acknowledge(stage: Stage, given: Collecting) -> object:
    return await stage.act(given.who, AcknowledgeLetters(letters=given.letters))
