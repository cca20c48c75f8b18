"""The two minds that an episode may name. Neither can reach anything outside the sandbox."""

from collections.abc import Sequence
from typing import Any, NoReturn

from resident.decisions import NoDecision, Observation, Reply, Wait, reply_from
from resident.pinned_routines import PinnedRoutines, public_reason
from sandboxes.outcomes import Completed
from workbench.base.instants import instant_ms
from workbench.errors import Denied, Refusal


class ScriptMind:
    """Gives its steps in order, whatever it is shown, and then waits."""

    def __init__(self, steps: Sequence[Reply]) -> None:
        self._steps = steps

    async def decide(self, observation: Observation, seed: int) -> Reply:
        return self._steps[observation.turn] if observation.turn < len(self._steps) else Wait(choice="wait")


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
