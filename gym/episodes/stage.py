"""What one episode has set up: the actors that it drives, and the residents that drive themselves."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from engine.protocol.messages import Answer, Command, TownRefusal
from engine.protocol.plan import Plan
from engine.protocol.speech import Speech
from gym.episodes.events import ActorRefused
from gym.kernel.ledger import Record
from gym.kernel.schedule import Scheduled
from gym.runs.society import Society
from gym.towns.endpoint import Endpoint
from gym.towns.town import Town
from resident.events import Woke
from resident.host import Resident
from resident.repertoire import Repertoire
from workbench.errors import CapabilityError

WAKE = "resident.wake"
# A reply takes time, so that residents who answer each other cannot hold the clock at one instant.
REACTION_MS = 5000
MAX_ACTIVATIONS = 1000


class Stage:
    def __init__(self, society: Society, repertoire: Repertoire) -> None:
        self.society = society
        self.run = society.run
        self.repertoire = repertoire
        self.actors: dict[str, Endpoint] = {}
        self.residents: dict[str, Resident] = {}
        self.heard: dict[str, list[Speech]] = defaultdict(list)  # what each resident's mind has been shown
        self._activations = 0
        self.run.watchers.append(self._note_heard)
        self.run.on(WAKE, self._activate, retries=0)

    async def lay_out(self, plan: Plan) -> None:
        if self.society.towns:
            raise CapabilityError("laid_out", "The episode already has a town. Call gym.town once.")
        town = await self.society.lay_out(plan)
        town.arrival_watchers.append(lambda delivery: self.wake(delivery.recipient.name))

    @property
    def town(self) -> Town:
        if not self.society.towns:
            raise CapabilityError("no_town", "There is no town yet. Call gym.town first.")
        return self.society.town

    def actor(self, name: str) -> Endpoint:
        if name not in self.actors:
            raise CapabilityError("unknown_actor", f"The episode drives no actor named {name!r}. Call gym.actor first.")
        return self.actors[name]

    def resident(self, name: str) -> Resident:
        if name not in self.residents:
            raise CapabilityError("unknown_resident", f"No resident is named {name!r}. Call gym.resident first.")
        return self.residents[name]

    async def act(self, name: str, command: Command[Answer]) -> Answer:
        with self.noting_refusal(name, type(command).__name__.lower()):
            return await self.actor(name).do(command)

    @contextmanager
    def noting_refusal(self, name: str, action: str) -> Iterator[None]:
        try:
            yield
        except TownRefusal as refusal:
            self.run.emit(ActorRefused(actor=name, action=action, code=refusal.code))
            raise

    def wake(self, name: str) -> None:
        if name in self.residents and f"{WAKE}:{name}" not in self.run.schedule.pending:
            self.run.schedule.add(self.run.clock() + REACTION_MS, WAKE, name, f"{WAKE}:{name}")

    def allow_activations(self) -> None:
        """Before each call that lets time pass."""
        self._activations = 0

    async def _activate(self, event: Scheduled) -> None:
        self._activations += 1
        if self._activations > MAX_ACTIVATIONS:
            cause = f"Residents woke more than {MAX_ACTIVATIONS:,} times in one gym.advance."
            raise CapabilityError("restless", f"{cause} Let their minds wait, or advance in shorter steps.")
        self.run.schedule.acknowledge(event)  # what arrives during the activation must wake it again
        if await self.residents[event.subject].activate():
            self.wake(event.subject)

    def _note_heard(self, record: Record) -> None:
        if isinstance(record.event, Woke):
            self.heard[record.event.resident] += record.event.heard
