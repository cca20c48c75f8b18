"""Instants, as milliseconds since 1970 and as RFC 3339 text."""

import time
from datetime import UTC, datetime, timedelta
from typing import Annotated

import msgspec

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


def real_now_ms() -> int:
    return time.time_ns() // 1_000_000


def instant_ms(text: str) -> int:
    """Convert RFC 3339 text to milliseconds. Raises msgspec.ValidationError for any other text."""
    moment: datetime = msgspec.convert(text, Annotated[datetime, msgspec.Meta(tz=True)])
    return (moment - EPOCH) // MILLISECOND


def instant_text(ms: int) -> str:
    return (EPOCH + ms * MILLISECOND).isoformat(timespec="milliseconds").replace("+00:00", "Z")
