"""Faults on links, and crashes of a resident's host."""

from typing import Annotated, Self

import msgspec
from pydantic import Field, model_validator

from engine.protocol.messages import Command, Name, Wire
from engine.protocol.travel import Arrive
from gym.episodes.calls.registry import Span, capability
from gym.episodes.calls.towns import Who
from gym.episodes.state import EpisodeState
from gym.faults.crashes import CrashPoint, Point
from gym.faults.link_policies import Delay, Disable, Hold, Jitter, Loss, Policy
from gym.faults.links import across
from gym.kernel.durations import duration_ms
from resident.effectors import VERBS
from workbench.errors import CapabilityError

MAX_GROUP = 100
PATHS = {verb: kind.path for verb, kind in VERBS.items() if issubclass(kind, Command)} | {"arrive": Arrive.path}
MAX_ARMED = 100


class LinkFault(Wire):
    sender: Annotated[Name, Field(alias="from")]
    to: Name
    disable: bool = False
    hold: bool = False
    delay: Span | None = None
    jitter: Span | None = None
    loss: Annotated[float, Field(ge=0, le=1)] | None = None

    def policies(self) -> list[Policy]:
        given: list[Policy | None] = [
            Disable() if self.disable else None,
            Hold() if self.hold else None,
            Delay(duration_ms(self.delay)) if self.delay else None,
            Jitter(duration_ms(self.jitter)) if self.jitter else None,
            None if self.loss is None else Loss(self.loss),
        ]
        return [policy for policy in given if policy is not None]

    @model_validator(mode="after")
    def _is_one_fault(self) -> Self:
        if len(self.policies()) != 1:
            raise ValueError("give exactly one of disable, hold, delay, jitter and loss")
        return self


class Split(Wire):
    groups: Annotated[list[Annotated[list[Name], Field(max_length=MAX_GROUP)]], Field(max_length=10)]
    hold: bool = False


class Lease(Wire):
    fault: int


@capability("gym.link")
async def link(state: EpisodeState, given: LinkFault) -> Lease:
    return Lease(fault=state.town.links.impose([(given.sender, given.to)], given.policies()[0]))


@capability("gym.partition")
async def partition(state: EpisodeState, given: Split) -> Lease:
    return Lease(fault=state.town.links.impose(across(given.groups), Hold() if given.hold else Disable()))


@capability("gym.heal")
async def heal(state: EpisodeState, given: Lease) -> object:
    state.town.links.lift(given.fault)
    return {}


class Crashing(Who):
    at: Point
    on: str | None = None


@capability("gym.crash")
async def crash(state: EpisodeState, given: Crashing) -> object:
    member = state.resident(given.who)
    if given.on not in PATHS and (given.on is not None or given.at != "after-checkpoint"):
        raise CapabilityError("invalid_input", f"`on` must name a command. There are: {', '.join(PATHS)}.")
    if len(member.crashes_due.armed) >= MAX_ARMED:
        raise CapabilityError("too_large", f"{given.who} has {MAX_ARMED} faults waiting. Let some happen first.")
    await member.arm(CrashPoint(given.at, PATHS.get(given.on or "")))
    return {}


@capability("gym.history")
async def history(state: EpisodeState, given: Who) -> object:
    return msgspec.to_builtins(state.journal.histories[state.resident(given.who).name])
