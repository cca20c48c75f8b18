"""The events that an episode adds to the ledger, and the catalog of every event that its ledger may hold."""

from typing import Any, Self

import gym.participants.events
from engine.protocol.events import Event, Operational, Story
from engine.protocol.plan import Control, Plan, PoolPlan, StoopPlan
from gym.kernel.events import Catalog
from gym.runs.events import CORE_EVENTS
from resident.events import doing
from workbench.base.json_values import encode


class Planned(Operational):
    """What the report's map needs, besides the `town.laid-out` that follows. Anyone in the town can see all this."""

    tag = "episode.town-planned/v1"
    town: str
    hub: str | None  # in a federation
    access: dict[str, Control]
    pools: list[PoolPlan]
    stoops: list[StoopPlan]

    @classmethod
    def of(cls, plan: Plan, hub: str | None = None) -> Self:
        return cls(town=plan.name, hub=hub, access=plan.access, pools=plan.pools, stoops=plan.stoops)


class ActorRefused(Story):
    tag = "episode.actor-refused/v1"
    actor: str
    action: str
    code: str

    def sentence(self) -> str:
        return f"{self.actor} tries to {doing(self.action)}, and the town refuses with {self.code}."


class Checked(Story):
    tag = "episode.checked/v1"
    name: str
    passed: bool


class Judged(Story):
    tag = "episode.judged/v1"
    verdict: str
    code: str | None


class Stopped(Operational):
    tag = "episode.stopped/v1"
    step: int


class Restored(Operational):
    """The records before it came from a checkpoint."""

    tag = "episode.restored/v1"


class Changed(Operational):
    """A fork made its change. This is not a story event, so two stories first differ at something in the town."""

    tag = "episode.changed/v1"
    what: str

    def sentence(self) -> str:
        return f"The fork changes one thing: {self.what}."


class Forked(Operational):
    tag = "episode.forked/v1"
    step: int
    prefix: str  # the digest of the story so far

    def sentence(self) -> str:
        return "The run forks here: from now on, the minds that were cast play."


class InBranch(Event):
    """A record of a branch that the episode opened."""

    branch: str
    at: str
    kind: str
    body: dict[str, Any]

    def event(self) -> Event:
        return CATALOG[self.kind].model_validate_json(encode(self.body))

    def sentence(self) -> str | None:
        text = self.event().sentence()
        return f"In the branch {self.branch}: {text}" if text else None


def unwrapped(event: Event) -> Event:
    """Return the event inside a branch's record. Any other event is returned as it is."""
    return event.event() if isinstance(event, InBranch) else event


class BranchStory(InBranch, Story):
    tag = "episode.branch-story/v1"


class BranchOperation(InBranch, Operational):
    tag = "episode.branch-operation/v1"


class BranchClosed(Story):
    tag = "episode.branch-closed/v1"
    branch: str
    prefix: str  # the digest of the story that it began with
    digest: str

    def sentence(self) -> str:
        return f"The branch {self.branch} ends, and all is as it was before it."


EVENTS = gym.participants.events.RESIDENT_EVENTS | Catalog(
    Planned,
    ActorRefused,
    Checked,
    Judged,
    Stopped,
    Restored,
    Changed,
    Forked,
    BranchStory,
    BranchOperation,
    BranchClosed,
)
CATALOG = CORE_EVENTS | EVENTS
