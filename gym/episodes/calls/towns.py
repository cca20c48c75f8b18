"""Laying out the town, looking at it, and letting time pass."""

from engine.protocol.messages import Name, TownRefusal, Wire
from engine.protocol.plan import Plan
from engine.protocol.presence import Look
from engine.protocol.speech import Hear
from engine.rules import actors, presence
from gym.episodes.calls.registry import Span, capability
from gym.episodes.state import Stage
from resident.client import TownClient
from workbench.base.instants import instant_text


class Who(Wire):
    who: Name


class Looking(Who):
    direct: bool = False  # ask the rule itself, by no route


class Nothing(Wire):
    pass


@capability("gym.town")
async def town(stage: Stage, plan: Plan) -> object:
    await stage.lay_out(plan)
    return {}


@capability("gym.scene")
async def scene(stage: Stage, given: Looking) -> object:
    if given.direct:
        with stage.town.world.change() as change:
            return presence.look(change, actors.named(change, given.who), Look())
    if given.who not in stage.residents:
        return await stage.actor(given.who).ask(Look())
    if found := (await stage.residents[given.who].standing()).scene:
        return found
    raise TownRefusal("no_session", f"{given.who} is at home. Ask for the resident's standing first.")


@capability("gym.eavesdrop")
async def eavesdrop(stage: Stage, given: Nothing) -> object:
    try:
        await TownClient(stage.town.http).ask(Hear())
    except TownRefusal as refusal:
        return {"refused": refusal.code}
    return {"refused": None}


@capability("gym.audit")
async def audit(stage: Stage, given: Nothing) -> object:
    return stage.auditor.audit(stage.run, stage.town.world)


class Advance(Wire):
    by: Span


@capability("gym.advance")
async def advance(stage: Stage, given: Advance) -> object:
    stage.residents.allow_activations()
    await stage.run.advance(given.by)
    return {"now": instant_text(stage.run.clock())}
