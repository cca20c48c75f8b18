"""Policies that deliver, drop, hold or delay a message. A policy only decides, and `links.Traffic` carries it out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import Struct

from gym.kernel.durations import Duration, duration_ms, duration_text
from workbench.base.json_values import digest


class Crossing(NamedTuple):
    """One committed message, about to cross a link."""

    sender: str
    recipient: str
    kind: str  # speech, letter or message
    message: int
    content: Any
    now_ms: int
    draw: float  # from 0 to 1: the same for the same seed, policy and message


@dataclass(frozen=True)
class Verdict:
    dropped: str | None = None  # the reason
    held: bool = False
    delay_ms: int = 0


DELIVER = Verdict()
HOLD = Verdict(held=True)
Decide = Callable[[Crossing], Verdict]


def drop(reason: str = "dropped by a policy") -> Verdict:
    return Verdict(dropped=reason)


def delay(span: Duration) -> Verdict:
    return Verdict(delay_ms=duration_ms(span))


def combined(verdicts: Iterable[Verdict]) -> Verdict:
    """The first drop wins, then any hold, then delays add up."""
    held = False
    delay_ms = 0
    for verdict in verdicts:
        if not isinstance(verdict, Verdict) or verdict.delay_ms < 0:
            raise TypeError(f"A link policy returned {verdict!r}. Return DELIVER, HOLD, drop(...) or delay(...).")
        if verdict.dropped is not None:
            return verdict
        held = held or verdict.held
        delay_ms += verdict.delay_ms
    return HOLD if held else Verdict(delay_ms=delay_ms)


def draw(*path: object) -> float:
    """A number from 0 to 1 that looks random, and depends only on `path`."""
    return int(digest(repr(path).encode())[:13], 16) / 2**52


class _Data(Struct, frozen=True, tag_field="policy", tag=str.lower):
    """A policy that is data, and so can be saved."""


class Disable(_Data, frozen=True):
    def __call__(self, crossing: Crossing) -> Verdict:
        return drop("the link is down")


class Hold(_Data, frozen=True):
    def __call__(self, crossing: Crossing) -> Verdict:
        return HOLD

    def __str__(self) -> str:
        return "hold"


class Delay(_Data, frozen=True):
    ms: int

    def __call__(self, crossing: Crossing) -> Verdict:
        return Verdict(delay_ms=self.ms)

    def __str__(self) -> str:
        return f"delay {duration_text(self.ms)}"


class Jitter(_Data, frozen=True):
    ms: int

    def __call__(self, crossing: Crossing) -> Verdict:
        return Verdict(delay_ms=int(crossing.draw * (self.ms + 1)))

    def __str__(self) -> str:
        return f"jitter up to {duration_text(self.ms)}"


class Loss(_Data, frozen=True):
    rate: float

    def __post_init__(self) -> None:
        if not 0 <= self.rate <= 1:
            raise ValueError("A rate of loss is from 0 to 1")

    def __call__(self, crossing: Crossing) -> Verdict:
        return drop("lost at random") if crossing.draw < self.rate else DELIVER

    def __str__(self) -> str:
        return f"lose {self.rate * 100:g}%"


@dataclass(frozen=True)
class Custom:
    decide: Decide
    description: str

    def __call__(self, crossing: Crossing) -> Verdict:
        return self.decide(crossing)

    def __str__(self) -> str:
        return self.description


Policy = Disable | Hold | Delay | Jitter | Loss | Custom
