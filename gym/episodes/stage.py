"""What one episode has set up: its town, the actors that it drives, and the residents that drive themselves."""

from collections import defaultdict
from functools import partial
from itertools import count

from engine.protocol.messages import Answer, Command, TownRefusal
from engine.protocol.speech import Speech
from gym.episodes.events import ActorRefused
from gym.kernel.ledger import Record
from gym.kernel.run import Run
from gym.towns.town import Town
from resident.client import TownClient
from resident.events import Woke
from resident.host import Resident
from resident.repertoire import Repertoire
from workbench.errors import CapabilityError

# A reply takes time, so that residents who answer each other cannot hold the clock at one instant.
REACTION_MS = 5000
MAX_ACTIVATIONS = 1000


class Stage:
    def __init__(self, run: Run, repertoire: Repertoire) -> None:
        self.run = run
        self.repertoire = repertoire
        self.town: Town | None = None
        self.actors: dict[str, TownClient] = {}
        self.residents: dict[str, Resident] = {}
        self.heard: dict[str, list[Speech]] = defaultdict(list)  # what each resident's mind has been shown
        self._keys = count(1)
        self._waking: set[str] = set()
        self._activations = 0
        run.watchers.append(self._note_heard)

    async def admit(self, name: str, place: str, signed: bool = False) -> TownClient:
        if not self.town:
            raise CapabilityError("no_town", "There is no town yet. Call gym.town first.")
        return await self.town.admit(name, place, signed)

    def actor(self, name: str) -> TownClient:
        if name not in self.actors:
            raise CapabilityError("unknown_actor", f"The episode drives no actor named {name!r}. Call gym.actor first.")
        return self.actors[name]

    def resident(self, name: str) -> Resident:
        if name not in self.residents:
            raise CapabilityError("unknown_resident", f"No resident is named {name!r}. Call gym.resident first.")
        return self.residents[name]

    async def act(self, name: str, command: Command[Answer]) -> Answer:
        try:
            return await self.actor(name).do(command, f"episode/{next(self._keys)}")
        except TownRefusal as refusal:
            self.run.emit(ActorRefused(actor=name, action=type(command).__name__.lower(), code=refusal.code))
            raise

    def wake(self, name: str) -> None:
        if name in self.residents and name not in self._waking:
            self._waking.add(name)
            self.run.schedule.add(self.run.clock() + REACTION_MS, partial(self._activate, name))

    async def advance(self, by_ms: int) -> None:
        self._activations = 0
        await self.run.advance(by_ms)

    async def _activate(self, name: str) -> None:
        self._waking.remove(name)
        self._activations += 1
        if self._activations > MAX_ACTIVATIONS:
            self.wake(name)
            cause = f"Residents woke more than {MAX_ACTIVATIONS:,} times in one gym.advance."
            raise CapabilityError("restless", f"{cause} Let their minds wait, or advance in shorter steps.")
        if await self.residents[name].activate():
            self.wake(name)

    def _note_heard(self, record: Record) -> None:
        if isinstance(record.event, Woke):
            self.heard[record.event.resident] += record.event.heard
