"""A run's clock, schedule and ledger. The clock moves only when every participant is idle."""

import asyncio
import heapq
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any

from msgspec import Struct

from engine.clock import ControlledClock
from engine.protocol.events import Event
from gym.kernel.durations import MAX_DAYS, UNIT_MS, Duration, duration_ms
from gym.kernel.events import ClockAdvanced, HandlerFailed, Misuse, Restless
from gym.kernel.ledger import LedgerWriter, Record
from workbench.base.instants import instant_ms, instant_text
from workbench.base.json_values import SAFE_INTEGER
from workbench.errors import HostFailure, Refusal

START_MS = instant_ms("2026-01-05T09:00:00Z")
END_MS = START_MS + MAX_DAYS * UNIT_MS["d"]
FIRST_RETRY_MS = 1000
Watcher = Callable[[Record], None]


def check_seed(seed: int) -> None:
    if type(seed) is not int or not 0 <= seed <= SAFE_INTEGER:
        raise Refusal("invalid_input", f"{seed!r} is not a seed. Give a whole number from 0 to {SAFE_INTEGER}.")


class Scheduled(Struct, frozen=True, order=True, gc=False):
    deadline_ms: int
    position: int
    id: str
    kind: str  # names its handler
    subject: Any = None
    attempts: int = 0


class Schedule:
    """The pending events, in order of deadline. Events with the same deadline keep the order of adding."""

    def __init__(self) -> None:
        self.pending: dict[str, Scheduled] = {}
        self.added = 0
        self._heap: list[Scheduled] = []

    def add(
        self, deadline_ms: int, kind: str, subject: Any = None, id: str | None = None, attempts: int = 0
    ) -> Scheduled:
        """Add an event. It replaces a pending event with the same `id`."""
        self.added += 1
        event = Scheduled(deadline_ms, self.added, id or f"{kind}#{self.added}", kind, subject, attempts)
        self.pending[event.id] = event
        if len(self._heap) > 2 * len(self.pending) + 100:  # most of the heap is cancelled events
            self._heap = sorted(self.pending.values())
        else:
            heapq.heappush(self._heap, event)
        return event

    def restore(self, pending: list[Scheduled], added: int) -> None:
        self.pending = {event.id: event for event in pending}
        self.added = added
        self._heap = sorted(pending)

    def cancel(self, id: str) -> bool:
        return self.pending.pop(id, None) is not None

    def due(self, until_ms: int) -> Scheduled | None:
        """Return the first event that is due by `until_ms`, without removing it."""
        while self._heap and self.pending.get(self._heap[0].id) is not self._heap[0]:
            heapq.heappop(self._heap)
        return self._heap[0] if self._heap and self._heap[0].deadline_ms <= until_ms else None

    def acknowledge(self, event: Scheduled) -> None:
        """Remove a handled event, unless another has replaced it since."""
        if self.pending.get(event.id) is event:
            del self.pending[event.id]


Handler = Callable[[Scheduled], Awaitable[None]]


class Run:
    """One run's clock, schedule and ledger. Everything on `scope` is closed before the ledger is sealed."""

    def __init__(self, seed: int, ledger: LedgerWriter, max_steps: int) -> None:
        self.seed = seed
        self.clock = ControlledClock(START_MS)
        self.instants = {START_MS}  # every time that the clock has shown
        self.schedule = Schedule()
        self.scope = AsyncExitStack()
        self.watchers: list[Watcher] = []
        self.ledger = ledger
        self._handlers: dict[str, tuple[Handler, int]] = {}
        self.max_steps = max_steps
        self._steps = 0
        self._stepping = asyncio.Lock()
        self._stepper: asyncio.Task[object] | None = None

    def emit(self, event: Event, causation_id: str | None = None, correlation_id: str | None = None) -> Record:
        record = self.ledger.append(self.clock(), event, causation_id, correlation_id)
        for watch in self.watchers:
            watch(record)
        return record

    def on(self, kind: str, handler: Handler, retries: int = 3) -> None:
        """Register the handler for a `kind` of scheduled event.

        If it fails, it is called again with the same event ID after 1 s, then 2 s, and so on. Its last failure is
        raised.
        """
        if self._handlers.setdefault(kind, (handler, retries))[0] is not handler:
            raise ValueError(f"Scheduled events of the kind {kind!r} already have a handler. Choose another kind.")

    def after(self, span: Duration) -> int:
        """The instant that is `span` from now. Raises Misuse."""
        instant = self.clock() + duration_ms(span)
        if instant > END_MS:
            raise Misuse(f"A run lasts at most {MAX_DAYS:,} days")
        return instant

    async def advance(self, span: Duration) -> None:
        """Move the clock by `span`, and handle each event at its deadline. Time without events is skipped."""
        await self.wait(lambda: False, self.after(span))
        self.emit(ClockAdvanced(by_ms=duration_ms(span)))

    async def wait(self, until: Callable[[], bool], deadline_ms: int) -> bool:
        """Handle due events until `until()` is true, and return True. Otherwise stop at the deadline, with False."""
        if self._stepper is asyncio.current_task():
            raise RuntimeError("A handler cannot wait on the clock. Schedule another event instead.")
        while True:
            await asyncio.sleep(0)  # in-process work never suspends, so let Ctrl-C cancel the task here
            async with self._stepping:
                if until():
                    return True
                event = self.schedule.due(deadline_ms)
                if not event:
                    self._move_clock_to(deadline_ms)
                    return False
                self._stepper = asyncio.current_task()
                try:
                    await self._handle(event)
                finally:
                    self._stepper = None

    async def _handle(self, event: Scheduled) -> None:
        self._move_clock_to(event.deadline_ms)
        self._steps += 1
        if self._steps > self.max_steps:
            cause = f"More than {self.max_steps:,} events fell due at {instant_text(self.clock())}."
            raise Restless(f"{cause} Have agents sleep between replies, or raise the spec's max_steps.")
        if event.kind not in self._handlers:
            raise LookupError(
                f"The scheduled event {event.id} has no handler. Register one with on({event.kind!r}, ...)."
            )
        handler, retries = self._handlers[event.kind]
        try:
            await handler(event)
        except Exception as error:
            if event.attempts >= retries or isinstance(error, HostFailure):
                raise
            self.emit(HandlerFailed(scheduled=event.id, attempt=event.attempts + 1, cause=type(error).__name__))
            if self.schedule.pending.get(event.id) is event:
                again = self.clock() + (FIRST_RETRY_MS << event.attempts)
                self.schedule.add(again, event.kind, event.subject, event.id, event.attempts + 1)
        else:
            self.schedule.acknowledge(event)

    def _move_clock_to(self, instant: int) -> None:
        if instant > self.clock():
            self.clock.advance_to(instant)
            self.instants.add(instant)
            self._steps = 0
