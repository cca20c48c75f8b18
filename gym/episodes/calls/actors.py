"""The calls for actors, whom the episode drives: the town's verbs, conversations and letters."""

from functools import partial
from typing import Any

from pydantic import ConfigDict

from engine.protocol.conversations import Message, OpenConversation, SendMessage
from engine.protocol.letters import AcknowledgeLetters, Letter, ReadLetters
from engine.protocol.messages import Name, Position, Wire
from engine.protocol.speech import Speech
from gym.episodes.calls.registry import CAPABILITIES, Span, capability
from gym.episodes.calls.towns import Who
from gym.episodes.state import EpisodeState
from gym.participants.actor import Endpoint, NetworkError
from resident.effectors import VERBS
from workbench.errors import CapabilityError


class Arrival(Wire):
    name: Name
    at: Name


class Doing(Who):
    """The other keys are the verb's input."""

    model_config = ConfigDict(extra="allow")


@capability("gym.actor")
async def actor(state: EpisodeState, given: Arrival) -> object:
    client = await state.town.admit(given.name, given.at)
    state.actors[given.name] = Endpoint(state.town, given.name, client, state.society.wait)
    return {}


@capability("gym.hear")
async def hear(state: EpisodeState, given: Who) -> list[Speech]:
    return await state.actor(given.who).hear()


async def _do(verb: str, state: EpisodeState, given: Any) -> object:
    return await state.perform(given.who, verb, given.model_extra)


for _verb in VERBS:
    CAPABILITIES.setdefault(f"gym.{_verb}", (Doing, partial(_do, _verb)))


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
async def open_conversation(state: EpisodeState, given: Opening) -> object:
    return await state.act(given.who, OpenConversation(participants=given.participants))


@capability("gym.send")
async def send(state: EpisodeState, given: Sending) -> object:
    with state.noting_refusal(given.who, "send"):
        return {"message": await state.actor(given.who).send(given.conversation, *given.model_dump()["parts"])}


@capability("gym.arrived")
async def arrived(state: EpisodeState, given: Reading) -> list[Message]:
    socket = await state.actor(given.who).socket(given.conversation)
    return await socket.arrived()


@capability("gym.receive")
async def receive(state: EpisodeState, given: Awaiting) -> Message:
    socket = await state.actor(given.who).socket(given.conversation)
    try:
        state.residents.allow_activations()
        return await socket.receive(given.within)
    except NetworkError as error:
        raise CapabilityError("no_message", str(error)) from None


@capability("gym.letters")
async def letters(state: EpisodeState, given: Who) -> list[Letter]:
    return (await state.actor(given.who).ask(ReadLetters())).items


@capability("gym.acknowledge")
async def acknowledge(state: EpisodeState, given: Collecting) -> object:
    return await state.act(given.who, AcknowledgeLetters(letters=given.letters))
