"""Actors, whom the episode drives through the town's ordinary routes. Each of the town's verbs is a capability."""

from functools import partial
from typing import Any

from pydantic import ConfigDict

from engine.protocol.messages import Name, Wire
from engine.protocol.speech import Speech
from gym.episodes.capabilities.registry import CAPABILITIES, capability
from gym.episodes.capabilities.towns import Who
from gym.episodes.stage import Stage
from gym.towns.endpoint import Endpoint
from resident.verbs import VERBS


class Arrival(Wire):
    name: Name
    at: Name


class Doing(Who):
    """The other keys are the verb's input."""

    model_config = ConfigDict(extra="allow")


@capability("gym.actor")
async def actor(stage: Stage, given: Arrival) -> object:
    stage.actors[given.name] = Endpoint(
        stage.town, given.name, await stage.town.admit(given.name, given.at), stage.society.wait
    )
    return {}


@capability("gym.hear")
async def hear(stage: Stage, given: Who) -> list[Speech]:
    return await stage.actor(given.who).hear()


async def _do(verb: str, stage: Stage, given: Any) -> object:
    return await stage.perform(given.who, verb, given.model_extra)


for _verb in VERBS:
    CAPABILITIES.setdefault(f"gym.{_verb}", (Doing, partial(_do, _verb)))
