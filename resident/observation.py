"""What a mind is shown when it wakes, and whether that still holds when it acts."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from engine.protocol.letters import ReadLetters
from engine.protocol.presence import Look
from engine.protocol.speech import Hear
from engine.protocol.town import Describe
from resident.client import TownClient
from resident.decisions import Act, Observation
from resident.effectors import actions_among
from resident.hearth.folder import Hearth, gift_names
from resident.sources import read_source, sources_for
from workbench.base.instants import instant_ms, instant_text
from workbench.routines.routine import Routine

MAX_LETTERS = 10  # in one activation
# After this many discards in a row, new words no longer discard an action. Otherwise a talker could block every one.
MAX_DISCARDS = 2


class Situation(NamedTuple):
    """An observation, with what the host needs to check and record the decision."""

    observation: Observation
    now_ms: int
    session: int | None
    through: int  # where the speech that was shown ends
    waiting: list[int]  # the letters that had arrived, shown or not
    more: bool  # whether speech or letters were left for the next activation


async def observe(
    client: TownClient, hearth: Hearth, effectors: Mapping[str, Routine], session: int | None, prompted: bool
) -> Situation | None:
    """Return the resident's situation, or None if it has no reason to wake."""
    state = hearth.state
    at_home = session is None
    town = await client.ask(Describe())
    now_ms = instant_ms(town.now)
    heard = await client.ask(Hear())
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
    why = [reason for reason, holds in reasons.items() if holds]
    if not why:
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


async def staleness(client: TownClient, hearth: Hearth, situation: Situation, act: Act) -> str | None:
    """Return a public code for the change that makes the action out of date, or None if there is none."""
    seen = situation.observation
    given = [part for part in _parts(act.input) if type(part) in (str, int)]
    if await client.follow_session() != situation.session:
        return "session_changed"
    if seen.scene:
        scene = await client.ask(Look())
        if scene.place != seen.scene.place:
            return "place_changed"
        if any(route in given for route in seen.scene.routes if route not in scene.routes):
            return "route_gone"
        speakers = {speech.speaker for speech in seen.heard}
        words = "\n".join(map(str, given))
        for gone in set(seen.scene.present) - set(scene.present):
            if _names(words, gone) or (gone in speakers and act.action == "speak"):
                return "person_left"
    if hearth.state.discards < MAX_DISCARDS and (news := await _news(client, situation)):
        return news
    return "source_changed" if await _reading_changed(client, hearth, seen, given) else None


async def _news(client: TownClient, situation: Situation) -> str | None:
    """Return a code if more has come from a sender in the observation, or if new speech names the resident."""
    seen = situation.observation
    senders = {speech.speaker for speech in seen.heard} | {letter.sender for letter in seen.letters}
    for speech in (await client.ask(Hear())).speech[len(seen.heard) :]:
        if speech.speaker in senders or _names(speech.text, seen.name):
            return "new_speech"
    letters = (await client.ask(ReadLetters())).items if seen.letters else []
    return "new_letter" if any(one.sender in senders and one.id not in situation.waiting for one in letters) else None


async def _reading_changed(client: TownClient, hearth: Hearth, seen: Observation, given: list[Any]) -> bool:
    """Whether a thing that was read about, and that the action names, is no longer as it was."""
    reading = seen.reading
    if not reading or reading.source in ("recall", "measure", "gifts"):
        return False
    named = [
        thing
        for thing in _parts(reading.result)
        if isinstance(thing, dict) and thing.get("id", thing.get("name")) in given
    ]
    now = list(_parts(await read_source(client, hearth, reading.source, reading.query))) if named else []
    return any(thing not in now for thing in named)


def _names(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _parts(value: Any) -> Iterator[Any]:
    """The value, and every value nested in it."""
    yield value
    if isinstance(value, dict):
        for part in value.values():
            yield from _parts(part)
    elif isinstance(value, list):
        for part in value:
            yield from _parts(part)
