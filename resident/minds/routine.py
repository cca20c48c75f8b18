"""The two minds that an episode may name: a script and a routine. Neither can reach anything outside the sandbox."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NoReturn, Self

from resident.decisions import Mind, NoDecision, Observation, Reply, Wait, reply_from
from resident.minds.base import MindContext, MindSpec, Text
from resident.pinned_routines import PinnedRoutines, public_reason
from sandboxes.outcomes import Completed
from workbench.base.documents import read_document
from workbench.base.instants import instant_ms
from workbench.errors import Denied, Refusal


class ScriptSpec(MindSpec):
    usage = "script:FILE"

    kind: Literal["script"] = "script"
    steps: list[Reply]

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(steps=read_document(Path(text), "invalid_input", 4))

    def build(self, context: MindContext) -> Mind:
        return ScriptMind(self.steps)

    def powers(self) -> list[str]:
        return []


class ScriptMind:
    """Gives its steps in order, whatever it is shown, and then waits."""

    def __init__(self, steps: Sequence[Reply]) -> None:
        self._steps = steps

    async def decide(self, observation: Observation, seed: int) -> Reply:
        return self._steps[observation.turn] if observation.turn < len(self._steps) else Wait(choice="wait")


class RoutineSpec(MindSpec):
    usage = "routine:NAME"

    kind: Literal["routine"] = "routine"
    name: Text

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(name=text)

    def base_label(self) -> str:
        return f"routine:{self.name}"

    def build(self, context: MindContext) -> Mind:
        return RoutineMind(context.pinned_routines, self.name)

    def powers(self) -> list[str]:
        return []

    def routines(self) -> list[str]:
        return [self.name]


class RoutineMind:
    """An active routine: the observation is its input, and the decision its output."""

    def __init__(self, pinned_routines: PinnedRoutines, name: str) -> None:
        self._pinned = pinned_routines
        self._name = pinned_routines.find(name).name

    async def decide(self, observation: Observation, seed: int) -> Reply:
        now_ms = instant_ms(observation.now)
        try:
            run = await self._pinned.run(self._name, "mind", observation.model_dump(), now_ms, seed, _deny)
        except Refusal as refusal:
            raise NoDecision(refusal.code) from None
        if not isinstance(run.outcome, Completed):
            raise NoDecision(public_reason(run.outcome))
        return reply_from(run.outcome.output)


async def _deny(name: str, call_input: Any) -> NoReturn:
    raise Denied(f"A mind cannot call {name}. Return a decision, and let an effector act.")
