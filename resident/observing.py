"""Finding out whether there is anything to wake for, and what the mind is to be shown. The only clock is the town's."""

from collections.abc import Mapping
from typing import NamedTuple

from engine.protocol.letters import ReadLetters
from engine.protocol.presence import Look
from engine.protocol.speech import Hear
from engine.protocol.town import Describe
from resident.client import TownClient
from resident.decisions import Observation
from resident.hearth.folder import Hearth
from resident.hearth.gifts import gift_names
from resident.sources import sources_for
from resident.world_calls import actions_among
from workbench.base.instants import instant_ms, instant_text
from workbench.routines.routine import Routine

MAX_LETTERS = 10  # in one activation


class Situation(NamedTuple):
    observation: Observation
    now_ms: int
    session: int | None
    through: int  # where the speech that was shown ends
    waiting: list[int]  # the letters that had arrived, shown or not
    more: bool  # whether speech or letters were left for the next activation


async def observe(
    client: TownClient, hearth: Hearth, effectors: Mapping[str, Routine], session: int | None, prompted: bool
) -> Situation | None:
    state, town, at_home = hearth.state, await client.ask(Describe()), session is None
    now_ms, heard = instant_ms(town.now), await client.ask(Hear())
    letters = (await client.ask(ReadLetters())).items if "letters" in town.capabilities else []
    gifts = [name for name in gift_names(hearth.folder) if name not in state.gifts] if at_home else []
    due = state.is_due(now_ms)
    allowed = state.wake_on if state.appointment and not due else ["speech", "mail"]
    reasons = {
        "prompt": prompted,
        "return": due,
        "change": state.discards,
        "speech": heard.speech and "speech" in allowed and not at_home,
        "mail": letters and "mail" in allowed,
        "gift": gifts and "mail" in allowed,
    }
    if not (why := [reason for reason, holds in reasons.items() if holds]):
        return None
    observation = Observation(
        name=state.name,
        now=town.now,
        turn=state.turns,
        why=why,
        scene=None if at_home else await client.ask(Look()),
        heard=heard.speech,
        letters=letters[:MAX_LETTERS],
        gifts=gifts,
        activity=state.activity,
        returns_at=instant_text(state.appointment.at_ms) if state.appointment and not due else None,
        last=state.last,
        sources=sources_for(town.capabilities, at_home),
        actions=actions_among(effectors, town.capabilities, at_home),
    )
    more = heard.more or len(letters) > MAX_LETTERS
    return Situation(observation, now_ms, session, heard.through, [letter.id for letter in letters], more)
