"""Running a program. The clock moves only between handlers, so only when every participant is idle."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from engine.clock import ControlledClock
from engine.protocol.events import Event
from gym.kernel import events
from gym.kernel.catalog import Catalog
from gym.kernel.ledger import LedgerWriter, Manifest, Record
from gym.kernel.schedule import Schedule
from workbench.values import instant_ms, instant_text

START_MS = instant_ms("2026-01-05T09:00:00Z")
T = TypeVar("T")
Watcher = Callable[[Record], None]


class Run:
    """What a program works with. Whatever it enters on `scope` is closed before the ledger is sealed."""

    def __init__(self, seed: int, ledger: LedgerWriter, watchers: list[Watcher]) -> None:
        self.seed = seed
        self.clock = ControlledClock(START_MS)
        self.instants = {START_MS}  # all that the clock has stood at
        self.schedule = Schedule()
        self.scope = AsyncExitStack()
        self.watchers = watchers
        self._ledger = ledger

    def emit(self, event: Event) -> None:
        record = self._ledger.append(self.clock(), event)
        for watch in self.watchers:
            watch(record)

    async def advance(self, by_ms: int) -> None:
        """Run all that falls due, each at its own instant. Quiet time costs nothing."""
        end_ms = self.clock() + by_ms
        while due := self.schedule.take_due(end_ms):
            deadline_ms, handler = due
            self._stand_at(max(deadline_ms, self.clock()))
            await handler()
            await asyncio.sleep(0)  # work in this process never suspends, and Ctrl-C needs a place to land
        self._stand_at(end_ms)
        self.emit(events.ClockAdvanced(by_ms=by_ms))

    def _stand_at(self, instant: int) -> None:
        self.clock.advance_to(instant)
        self.instants.add(instant)


@dataclass(frozen=True)
class RunSpec(Generic[T]):
    id: str
    events: Catalog
    program: Callable[[Run], Awaitable[T]]
    routines: Mapping[str, str] = field(default_factory=dict)  # the pinned versions, by name

    @property
    def catalog(self) -> Catalog:
        return Catalog(events.EVENTS, self.events.values())


async def execute(spec: RunSpec[T], seed: int, folder: Path, watch: Watcher | None = None) -> T:
    """Returns what the program returns, or raises what it raises. Either way, the ledger in `folder` is sealed."""
    ledger = LedgerWriter(folder, Manifest(spec.id, seed, instant_text(START_MS), dict(spec.routines)), spec.catalog)
    run = Run(seed, ledger, [watch] if watch else [])
    ending: Event = events.ProgramInterrupted()
    try:
        async with run.scope:
            run.emit(events.RunStarted())
            value = await spec.program(run)
        ending = events.ProgramSucceeded()
    except Exception as error:
        ending = events.ProgramFailed(cause=type(error).__name__)
        raise
    finally:
        ledger.append(run.clock(), ending)
        ledger.seal()
    return value
