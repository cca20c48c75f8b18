"""Whether what an action relied on still holds. A change that it did not rely on, such as a passer-by, is no matter."""

import re
from collections.abc import Iterator
from typing import Any

from engine.protocol.letters import ReadLetters
from engine.protocol.presence import Look
from engine.protocol.speech import Hear
from resident.client import TownClient
from resident.decisions import Act, Observation
from resident.hearth.folder import Hearth
from resident.observing import Situation
from resident.sources import read_source

# After this many discards in a row, new words no longer count, or a talkative neighbour could stop all action.
PATIENCE = 2


async def staleness(client: TownClient, hearth: Hearth, situation: Situation, act: Act) -> str | None:
    """What changed, as a public code."""
    seen, given = situation.observation, [part for part in _parts(act.input) if type(part) in (str, int)]
    if await client.follow_session() != situation.session:
        return "session_changed"
    if seen.scene:
        scene = await client.ask(Look())
        if scene.place != seen.scene.place:
            return "place_changed"
        if any(route in given for route in seen.scene.routes if route not in scene.routes):
            return "route_gone"
        speakers, words = {speech.speaker for speech in seen.heard}, "\n".join(map(str, given))
        for gone in set(seen.scene.present) - set(scene.present):
            if _names(words, gone) or (gone in speakers and act.action == "speak"):
                return "person_left"
    if hearth.state.discards < PATIENCE and (news := await _news(client, situation)):
        return news
    return "source_changed" if await _reading_changed(client, hearth, seen, given) else None


async def _news(client: TownClient, situation: Situation) -> str | None:
    """More from someone whom the resident was attending to, or speech that names it."""
    seen = situation.observation
    senders = {speech.speaker for speech in seen.heard} | {letter.sender for letter in seen.letters}
    for speech in (await client.ask(Hear())).speech[len(seen.heard) :]:
        if speech.speaker in senders or _names(speech.text, seen.name):
            return "new_speech"
    letters = (await client.ask(ReadLetters())).items if seen.letters else []
    return "new_letter" if any(one.sender in senders and one.id not in situation.waiting for one in letters) else None


async def _reading_changed(client: TownClient, hearth: Hearth, seen: Observation, given: list[Any]) -> bool:
    """Whether a thing that was read about, and that the action names, is no longer as it was."""
    if not (reading := seen.reading) or reading.source in ("recall", "measure", "gifts"):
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
    yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(part)
