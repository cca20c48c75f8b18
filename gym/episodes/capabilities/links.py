"""Faults on the links between participants."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from engine.protocol.messages import Name, Wire
from gym.episodes.capabilities.registry import Span, capability
from gym.episodes.stage import Stage
from gym.kernel.durations import duration_ms
from gym.links.control import across
from gym.links.policies import Delay, Disable, Hold, Jitter, Loss, Policy

MAX_GROUP = 100


class Fault(Wire):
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
async def link(stage: Stage, given: Fault) -> Lease:
    return Lease(fault=stage.town.links.impose([(given.sender, given.to)], given.policies()[0]))


@capability("gym.partition")
async def partition(stage: Stage, given: Split) -> Lease:
    return Lease(fault=stage.town.links.impose(across(given.groups), Hold() if given.hold else Disable()))


@capability("gym.heal")
async def heal(stage: Stage, given: Lease) -> object:
    stage.town.links.lift(given.fault)
    return {}
