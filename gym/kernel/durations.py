"""Durations on the controlled clock, such as 30s or 7d."""

import re
from datetime import timedelta

from gym.kernel.events import Misuse

UNIT_MS = {"d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
MAX_DAYS = 36_500
Duration = str | timedelta


def duration_ms(span: Duration) -> int:
    """Convert a duration to milliseconds. Raises Misuse if it is malformed, negative or too long."""
    if isinstance(span, timedelta):
        ms = span // timedelta(milliseconds=1)
    elif found := re.fullmatch(r"([0-9]{1,14})(ms|[smhd])", str(span)):
        ms = int(found[1]) * UNIT_MS[found[2]]
    else:
        raise Misuse(
            f"{str(span)[:100]!r} is not a duration. Write a whole number and a unit, such as 30s, 5m, 2h or 7d"
        )
    if not 0 <= ms <= MAX_DAYS * UNIT_MS["d"]:
        raise Misuse(f"A duration is from 0 to {MAX_DAYS:,} days")
    return ms


def duration_text(ms: int) -> str:
    """Write a duration in the largest unit that gives a whole number."""
    if ms == 0:
        return "0s"
    unit = next(unit for unit, size in UNIT_MS.items() if ms % size == 0)
    return f"{ms // UNIT_MS[unit]}{unit}"
