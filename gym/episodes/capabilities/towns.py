"""Laying out the town, and looking at it."""

from engine.protocol.messages import Name, Wire
from engine.protocol.plan import Plan
from engine.protocol.presence import Look, Scene
from gym.episodes.capabilities.registry import capability
from gym.episodes.stage import Stage
from gym.towns.town import Town
from workbench.errors import CapabilityError


class Who(Wire):
    who: Name


@capability("gym.town")
async def town(stage: Stage, plan: Plan) -> object:
    if stage.town:
        raise CapabilityError("laid_out", "The episode already has a town. Call gym.town once.")
    stage.town = Town(stage.run, plan, stage.wake)
    return {}


@capability("gym.scene")
async def scene(stage: Stage, given: Who) -> Scene:
    client = stage.residents[given.who].client if given.who in stage.residents else stage.actor(given.who)
    return await client.ask(Look())
