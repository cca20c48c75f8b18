"""Actors, whom the episode drives through the town's ordinary routes."""

from engine.protocol.messages import Name, Wire
from engine.protocol.presence import Move
from engine.protocol.speech import Speak, Speech, Words
from gym.episodes.capabilities.registry import capability
from gym.episodes.capabilities.towns import Who
from gym.episodes.stage import Stage
from gym.towns.endpoint import Endpoint


class Arrival(Wire):
    name: Name
    at: Name


class Saying(Who):
    text: Words


class Walk(Who):
    to: Name


@capability("gym.actor")
async def actor(stage: Stage, given: Arrival) -> object:
    stage.actors[given.name] = Endpoint(
        stage.town, given.name, await stage.town.admit(given.name, given.at), stage.society.wait
    )
    return {}


@capability("gym.speak")
async def speak(stage: Stage, given: Saying) -> object:
    await stage.act(given.who, Speak(text=given.text))
    return {}


@capability("gym.move")
async def move(stage: Stage, given: Walk) -> object:
    await stage.act(given.who, Move(to=given.to))
    return {}


@capability("gym.hear")
async def hear(stage: Stage, given: Who) -> list[Speech]:
    return await stage.actor(given.who).hear()
