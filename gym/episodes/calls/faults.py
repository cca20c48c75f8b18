"""The calls that inject faults: on links, and as crashes of a resident's host."""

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
        given: list[Policy] = []
        if self.disable:
            given.append(Disable())
        if self.hold:
            given.append(Hold())
        if self.delay:
            given.append(Delay(duration_ms(self.delay)))
        if self.jitter:
            given.append(Jitter(duration_ms(self.jitter)))
        if self.loss is not None:
            given.append(Loss(self.loss))
        return given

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
    handle = state.resident(given.who)
    after_any_decision = given.on is None and given.at == "after-checkpoint"
    if given.on not in PATHS and not after_any_decision:
        raise CapabilityError("invalid_input", f"`on` must name a command. There are: {', '.join(PATHS)}.")
    if len(handle.crashes_due.armed) >= MAX_ARMED:
        raise CapabilityError("too_large", f"{given.who} has {MAX_ARMED} faults waiting. Let some happen first.")
    await handle.arm(CrashPoint(given.at, PATHS.get(given.on or "")))
    return {}


@capability("gym.history")
async def history(state: EpisodeState, given: Who) -> object:
    return msgspec.to_builtins(state.activation_log.histories[state.resident(given.who).name])
