"""Laying out the town, and looking at it."""

from engine.protocol.messages import Name, Wire
from engine.protocol.plan import Plan
from engine.protocol.presence import Look, Scene
from gym.episodes.capabilities.registry import capability
from gym.episodes.stage import Stage


class Who(Wire):
    who: Name


@capability("gym.town")
async def town(stage: Stage, plan: Plan) -> object:
    await stage.lay_out(plan)
    return {}


@capability("gym.scene")
async def scene(stage: Stage, given: Who) -> Scene:
    client = stage.residents[given.who].client if given.who in stage.residents else stage.actor(given.who).client
    return await client.ask(Look())
