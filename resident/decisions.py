"""What a mind is shown, and what it may answer."""

from typing import Annotated, Any, Literal, Protocol

from pydantic import ConfigDict, Field, TypeAdapter

from engine.protocol.letters import Letter
from engine.protocol.messages import Name, Seconds, Wire
from engine.protocol.presence import Scene
from engine.protocol.speech import Speech
from workbench.values import canonical

MAX_DECISION_KB = 64
Interruption = Literal["speech", "mail"]
Fault = Literal["resident", "provider"]


class Reading(Wire):
    source: str
    query: str
    result: Any


class Observation(Wire):
    """All its times are the town's. `scene` is None at the hearth."""

    name: str
    now: str
    turn: int  # how often the mind has been asked before
    why: list[str]
    scene: Scene | None
    heard: list[Speech]
    letters: list[Letter]
    gifts: list[str]
    activity: str | None
    returns_at: str | None
    last: str | None  # what came of the last decision
    sources: dict[str, str]
    actions: dict[str, Any]
    reading: Reading | None = None


class Act(Wire):
    """Run the effector named `action` on `input`."""

    choice: Literal["act"]
    action: Name
    input: Any = Field(default_factory=dict)


class Continue(Wire):
    """Take up a private activity. Until the return, only what `wake_on` lists wakes the resident."""

    choice: Literal["continue"]
    activity: Annotated[str, Field(min_length=1, max_length=2000)]
    return_in_s: Seconds
    wake_on: list[Interruption] = Field(default=["speech", "mail"])


class Finish(Wire):
    """End the activity, and withdraw its return."""

    choice: Literal["finish"]


class Wait(Wire):
    choice: Literal["wait"]


class Read(Wire):
    """Consult one source, and be asked again."""

    choice: Literal["read"]
    source: Name
    query: Annotated[str, Field(max_length=500)] = ""


Decision = Act | Continue | Finish | Wait
Reply = Annotated[Decision | Read, Field(discriminator="choice")]
_REPLY: TypeAdapter[Reply] = TypeAdapter(Reply, config=ConfigDict(defer_build=True))


class NoDecision(Exception):
    """A mind gave nothing usable. The reason is made public, so it holds nothing that the mind saw or said."""

    def __init__(self, reason: str, fault: Fault = "resident") -> None:
        super().__init__(reason)
        self.reason = reason
        self.fault: Fault = fault


def reply_from(value: object, extra: Literal["forbid", "ignore"] = "forbid") -> Reply:
    """Raises NoDecision."""
    try:
        text = canonical(value, 50)
        if len(text) <= MAX_DECISION_KB * 1024:
            return _REPLY.validate_json(text, extra=extra)
    except ValueError:
        pass
    raise NoDecision("invalid_decision")


class Mind(Protocol):
    """A mind keeps nothing between calls: all that a resident remembers is in its hearth."""

    async def decide(self, observation: Observation, seed: int) -> Reply:
        """Raises NoDecision."""
