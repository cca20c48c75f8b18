"""Residents, whom the episode casts and watches but cannot drive."""

from engine.protocol.speech import Speech
from gym.episodes.capabilities.actors import Arrival
from gym.episodes.capabilities.registry import capability
from gym.episodes.capabilities.towns import Who
from gym.episodes.stage import Stage
from resident.host import Resident
from resident.minds.routine import RoutineMind
from workbench.errors import CapabilityError


class Casting(Arrival):
    mind: str


@capability("gym.resident")
async def resident(stage: Stage, given: Casting) -> object:
    kind, _, routine = given.mind.partition(":")
    if kind != "routine":
        raise CapabilityError("invalid_input", f"{given.mind[:100]!r} does not name a mind. Write routine:NAME.")
    mind = RoutineMind(stage.repertoire, routine)
    client = await stage.town.admit(given.name, given.at, signed=True)
    stage.residents[given.name] = Resident(given.name, client, mind, stage.repertoire, stage.run.clock, stage.run.seed)
    return {}


@capability("gym.heard")
async def heard(stage: Stage, given: Who) -> list[Speech]:
    return stage.heard.pop(stage.resident(given.who).name, [])
