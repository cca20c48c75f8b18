"""The host of one resident. An activation observes, lets the mind decide, acts, and only then acknowledges."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.protocol.presence import Look
from engine.protocol.speech import Acknowledge, Hear
from resident.client import TownClient
from resident.decisions import Act, Mind, NoDecision, Observation
from resident.events import ActionFailed, Decided, MindFailed, Woke
from resident.repertoire import Repertoire, derive_seed, public_reason
from resident.world_calls import WorldCalls
from sandboxes.outcomes import Completed
from workbench.errors import Refusal


@dataclass(frozen=True)
class Resident:
    """`client` is that of an actor with a session."""

    name: str
    client: TownClient
    mind: Mind
    repertoire: Repertoire
    clock: Callable[[], int]
    seed: int

    async def activate(self) -> bool:
        """Attend to one page of unheard speech, if there is any. Returns whether the resident should go on to another.

        Without a decision, the speech stays unheard. Raises Denied if the mind names an effector that is not pinned.
        """
        heard = await self.client.ask(Hear())
        if not heard.speech:
            return False
        # Named after the town's cursor, so that a new host repeats an unfinished activation under the same keys.
        activation, now_ms, emit = f"speech-{heard.after}", self.clock(), self.repertoire.emit
        observation = Observation(name=self.name, scene=await self.client.ask(Look()), heard=heard.speech)
        emit(Woke(resident=self.name, heard=heard.speech))
        try:
            decision = await self.mind.decide(observation, now_ms, self._seed(activation, "mind"))
        except NoDecision as failure:
            emit(MindFailed(resident=self.name, mind=self.mind.label, reason=str(failure)))
            return False
        action = decision.action if isinstance(decision, Act) else None
        emit(Decided(resident=self.name, mind=self.mind.label, choice=decision.choice, action=action))
        if isinstance(decision, Act) and (reason := await self._act(decision, activation, now_ms)) is not None:
            emit(ActionFailed(resident=self.name, action=decision.action, reason=reason))
        await self.client.do(Acknowledge(through=heard.through), f"{activation}/heard")
        return heard.more

    async def _act(self, act: Act, activation: str, now_ms: int) -> str | None:
        """Returns the reason, if the effector did not complete."""
        seed, calls = self._seed(activation, "effector"), WorldCalls(self.client, activation)
        try:
            run = await self.repertoire.run(act.action, "effector", act.input, now_ms, seed, calls)
        except Refusal as refusal:
            return refusal.code
        return None if isinstance(run.outcome, Completed) else public_reason(run.outcome)

    def _seed(self, activation: str, role: str) -> int:
        return derive_seed(self.seed, self.name, activation, role)
