"""A mind that is an active routine: the observation is its input, and the decision its output."""

from typing import Any, NoReturn

from pydantic import ValidationError

from resident.decisions import DECISION, Decision, NoDecision, Observation
from resident.repertoire import Repertoire, public_reason
from sandboxes.outcomes import Completed
from workbench.errors import Denied, Refusal


class RoutineMind:
    def __init__(self, repertoire: Repertoire, name: str) -> None:
        """Raises Denied for a routine that is not pinned."""
        self._repertoire = repertoire
        self._name = repertoire.find(name).name
        self.label = f"routine:{name}"

    async def decide(self, observation: Observation, now_ms: int, seed: int) -> Decision:
        try:
            run = await self._repertoire.run(self._name, "mind", observation.model_dump(), now_ms, seed, _deny)
        except Refusal as refusal:
            raise NoDecision(refusal.code) from None
        if not isinstance(run.outcome, Completed):
            raise NoDecision(public_reason(run.outcome))
        try:
            return DECISION.validate_python(run.outcome.output)
        except ValidationError:
            raise NoDecision("invalid_decision") from None


async def _deny(name: str, call_input: Any) -> NoReturn:
    raise Denied(f"A mind cannot call {name}. Return a decision, and let an effector act.")
