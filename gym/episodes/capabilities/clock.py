"""Letting time pass."""

import re

from engine.protocol.messages import Wire
from gym.episodes.capabilities.registry import capability
from gym.episodes.stage import Stage
from gym.kernel.run import START_MS
from workbench.errors import CapabilityError
from workbench.values import instant_text

UNIT_MS = {"s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
MAX_DAYS = 36_500


class Span(Wire):
    by: str


def duration_ms(text: str) -> int:
    if not (found := re.fullmatch(r"([0-9]{1,12})([smhd])", text)):
        advice = "Write a whole number and a unit, such as 30s, 5m, 2h or 7d."
        raise CapabilityError("invalid_input", f"{text[:100]!r} is not a duration. {advice}")
    return int(found[1]) * UNIT_MS[found[2]]


@capability("gym.advance")
async def advance(stage: Stage, given: Span) -> object:
    by_ms = duration_ms(given.by)
    if stage.run.clock() + by_ms > START_MS + MAX_DAYS * UNIT_MS["d"]:
        raise CapabilityError("invalid_input", f"An episode lasts at most {MAX_DAYS:,} days. Advance by less.")
    await stage.advance(by_ms)
    return {"now": instant_text(stage.run.clock())}
