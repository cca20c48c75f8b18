"""Events that wait for an instant of the controlled clock, ordered by deadline and then by insertion.

They are plain data, so a queue can be saved. One is offered until it is acknowledged.
"""

import heapq
from typing import Any

from msgspec import Struct


class Scheduled(Struct, frozen=True, order=True, gc=False):
    deadline_ms: int
    position: int
    id: str
    kind: str  # names its handler
    subject: Any = None
    attempts: int = 0


class Schedule:
    def __init__(self) -> None:
        self.pending: dict[str, Scheduled] = {}
        self.added = 0
        self._heap: list[Scheduled] = []

    def add(
        self, deadline_ms: int, kind: str, subject: Any = None, id: str | None = None, attempts: int = 0
    ) -> Scheduled:
        """An event with the `id` of a pending one takes its place."""
        self.added += 1
        event = Scheduled(deadline_ms, self.added, id or f"{kind}#{self.added}", kind, subject, attempts)
        self.pending[event.id] = event
        if len(self._heap) > 2 * len(self.pending) + 100:  # mostly cancelled ones
            self._heap = sorted(self.pending.values())
        else:
            heapq.heappush(self._heap, event)
        return event

    def restore(self, pending: list[Scheduled], added: int) -> None:
        self.pending, self.added, self._heap = {event.id: event for event in pending}, added, sorted(pending)

    def cancel(self, id: str) -> bool:
        return self.pending.pop(id, None) is not None

    def due(self, until_ms: int) -> Scheduled | None:
        """The first event whose deadline is no later. Looking does not consume it."""
        while self._heap and self.pending.get(self._heap[0].id) is not self._heap[0]:
            heapq.heappop(self._heap)
        return self._heap[0] if self._heap and self._heap[0].deadline_ms <= until_ms else None

    def acknowledge(self, event: Scheduled) -> None:
        """One that has since taken its place stays."""
        if self.pending.get(event.id) is event:
            del self.pending[event.id]
