"""The calls that lay out the town, look at it, and advance its clock."""

from engine.protocol.messages import Name, TownRefusal, Wire
from engine.protocol.plan import Plan
from engine.protocol.presence import Look
from engine.protocol.speech import Hear
from engine.rules import actors, presence
from gym.episodes.calls.registry import Span, capability
from gym.episodes.state import EpisodeState
from gym.towns.counts import audit_town
from resident.client import TownClient
from workbench.base.instants import instant_text


class Who(Wire):
    who: Name


class Looking(Who):
    direct: bool = False  # call the rule directly, without HTTP


class Nothing(Wire):
    pass


@capability("gym.town")
async def town(state: EpisodeState, plan: Plan) -> object:
    await state.lay_out(plan)
    return {}


@capability("gym.scene")
async def scene(state: EpisodeState, given: Looking) -> object:
    if given.direct:
        with state.town.world.change() as change:
            return presence.look(change, actors.named(change, given.who), Look())
    if given.who not in state.residents:
        return await state.actor(given.who).ask(Look())
    if found := (await state.residents[given.who].standing()).scene:
        return found
    raise TownRefusal("no_session", f"{given.who} is at home. Ask for the resident's standing first.")


@capability("gym.eavesdrop")
async def eavesdrop(state: EpisodeState, given: Nothing) -> object:
    try:
        await TownClient(state.town.http).ask(Hear())
    except TownRefusal as refusal:
        return {"refused": refusal.code}
    return {"refused": None}


@capability("gym.audit")
async def audit(state: EpisodeState, given: Nothing) -> object:
    return audit_town(state.run, state.town.world, state.summary.accepted, state.summary.refused)


class Advance(Wire):
    by: Span


@capability("gym.advance")
async def advance(state: EpisodeState, given: Advance) -> object:
    state.residents.allow_activations()
    await state.run.advance(given.by)
    return {"now": instant_text(state.run.clock())}
