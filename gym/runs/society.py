"""The object that a run's program is given: the town, its participants, the clock and the ledger."""

from collections.abc import Callable
from typing import Any

from engine.protocol.events import Event
from engine.protocol.plan import Plan
from gym.faults.links import Links
from gym.kernel.durations import Duration, duration_ms
from gym.kernel.events import Catalog
from gym.kernel.ledger import Ledger, Record
from gym.kernel.run import END_MS, Handler, Run
from gym.participants.actor import Endpoint
from gym.participants.agent import Runtime
from gym.participants.roster import Agent, Roster
from gym.towns.town import Town, Transport

# How long a program's `receive` waits by default, if timers keep the run busy and no message comes.
DEFAULT_WAIT = "1d"


class Society:
    def __init__(self, run: Run, own_events: Catalog, transport: Transport) -> None:
        self.run = run
        self.seed = run.seed
        self.towns: dict[str, Town] = {}
        self._own_events = own_events
        self.transport = transport
        self._roster: Roster | None = None

    async def lay_out(self, plan: Plan, image: bytes | None = None) -> Town:
        """Open the run's town, if the cluster had no plan. `image` is a saved database to start from."""
        if self.towns:
            raise ValueError("The run already has a town")
        town = self.towns[plan.name] = await self.run.scope.enter_async_context(
            Town(self.run, plan, self.transport, image)
        )
        self._roster = Roster(town)
        self.run.scope.push_async_callback(self._roster.stop)
        return town

    @property
    def town(self) -> Town:
        if not self.towns:
            raise LookupError("The run has no town yet. Give its cluster a plan, or call lay_out.")
        return next(iter(self.towns.values()))

    @property
    def agents(self) -> Roster:
        """The run's agents, by name. Raises LookupError if there is no town yet."""
        assert self.town
        assert self._roster is not None
        return self._roster

    @property
    def links(self) -> Links:
        return self.town.links

    @property
    def ledger(self) -> Ledger:
        """All that has been recorded so far."""
        return Ledger(self.run.ledger.folder, self.run.ledger.catalog)

    @property
    def now_ms(self) -> int:
        return self.run.clock()

    def emit(self, event: Event, *, causation_id: str | None = None, correlation_id: str | None = None) -> Record:
        """Record an event of one of the spec's own catalogs."""
        if not self._own_events.holds(event):
            raise ValueError(f"{type(event).__name__} is not this program's own event. Add its catalog to the spec.")
        if not all(id is None or isinstance(id, str) for id in (causation_id, correlation_id)):
            raise TypeError("A causation or correlation ID is text. For a record, use str(record.number).")
        return self.run.emit(event, causation_id, correlation_id)

    async def endpoint(self, name: str, at: str | None = None) -> Endpoint:
        """A new participant that the program drives."""
        return Endpoint(self.town, name, await self.town.admit(name, at), self.wait)

    async def join(self, name: str, runtime: Runtime) -> Agent:
        """Start an agent that the spec did not list."""
        await self.agents.start({name: runtime})
        return self.agents[name]

    async def advance(self, span: Duration) -> None:
        """Let time pass while the agents act. With "0s", they finish their work for this instant."""
        await self.run.advance(span)

    def on(self, kind: str, handler: Handler, retries: int = 3) -> None:
        self.run.on(kind, handler, retries)

    def schedule(self, after: Duration, kind: str, subject: Any = None, id: str | None = None) -> str:
        """Have the handler of `kind` called later. Returns the event's ID, which stays the same if it is retried."""
        return self.run.schedule.add(self.run.after(after), kind, subject, id).id

    async def wait(self, until: Callable[[], bool], deadline_ms: int | None = None) -> bool:
        """Let time pass until `until()` is true, and return whether it is.

        Without a deadline, it gives up when nothing more is scheduled, or after a day.
        """
        if deadline_ms is not None:
            return await self.run.wait(until, deadline_ms)
        limit = min(self.now_ms + duration_ms(DEFAULT_WAIT), END_MS)
        await self.run.wait(lambda: until() or not self.run.schedule.due(limit), limit)
        return until()
