"""Work that waits for an instant of the controlled clock, ordered by deadline and then by insertion."""

import heapq
from collections.abc import Awaitable, Callable
from itertools import count

Handler = Callable[[], Awaitable[None]]


class Schedule:
    def __init__(self) -> None:
        self._heap: list[tuple[int, int, Handler]] = []
        self._order = count()

    def add(self, deadline_ms: int, handler: Handler) -> None:
        heapq.heappush(self._heap, (deadline_ms, next(self._order), handler))

    def take_due(self, until_ms: int) -> tuple[int, Handler] | None:
        if not self._heap or self._heap[0][0] > until_ms:
            return None
        deadline_ms, _, handler = heapq.heappop(self._heap)
        return deadline_ms, handler
