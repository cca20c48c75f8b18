"""What a mind is shown, and what it may answer."""

from typing import Annotated, Any, Literal, Protocol

from pydantic import Field, TypeAdapter

from engine.protocol.messages import Name, Wire
from engine.protocol.presence import Scene
from engine.protocol.speech import Speech


class Observation(Wire):
    name: str
    scene: Scene
    heard: list[Speech]


class Act(Wire):
    """Run the effector named `action` on `input`."""

    choice: Literal["act"]
    action: Name
    input: Any


class Wait(Wire):
    choice: Literal["wait"]


Decision = Act | Wait
DECISION: TypeAdapter[Decision] = TypeAdapter(Annotated[Decision, Field(discriminator="choice")])


class NoDecision(Exception):
    """A mind gave nothing usable. The message is made public."""


class Mind(Protocol):
    @property
    def label(self) -> str:
        """Its kind and name, such as routine:listener."""

    async def decide(self, observation: Observation, now_ms: int, seed: int) -> Decision:
        """Raises NoDecision."""
