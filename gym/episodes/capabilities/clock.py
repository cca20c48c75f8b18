"""Letting time pass."""

from engine.protocol.messages import Wire
from gym.episodes.capabilities.registry import Span, capability
from gym.episodes.stage import Stage
from workbench.base.instants import instant_text


class Advance(Wire):
    by: Span


@capability("gym.advance")
async def advance(stage: Stage, given: Advance) -> object:
    stage.residents.allow_activations()
    await stage.run.advance(given.by)
    return {"now": instant_text(stage.run.clock())}
