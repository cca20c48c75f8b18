"""Keeping a project's traces within a size, by erasing the oldest of the routines that take the most."""

import heapq
import os
import random
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, func, select

from workbench.documents import MB
from workbench.errors import Refusal
from workbench.store.tables import runs

DEFAULT_BUDGET = 256 * MB
CHECKS_PER_BUDGET = 64
_SIZE = func.length(runs.c.trace)
_chance = random.SystemRandom()


def trace_budget() -> int:
    """In bytes. Raises Refusal."""
    if not (text := os.environ.get("WORKBENCH_TRACE_BUDGET_MB", "").strip()):
        return DEFAULT_BUDGET
    if not text.isdecimal():
        raise Refusal("invalid_input", f"WORKBENCH_TRACE_BUDGET_MB is {text!r}. Give a whole number, such as 1000.")
    return int(text) * MB


def make_room(connection: Connection, project: str, rows: list[dict[str, Any]], budget: int) -> None:
    """Erase older traces for those of the new `rows`, newest first. A row that cannot fit loses its own."""
    added = 0
    for row in rows:
        if added + len(row["trace"] or b"") > budget:
            row["trace"] = None
        added += len(row["trace"] or b"")
    # Adding up all traces costs more than a run. So it is done by a chance that grows with what is added, which
    # needs no count shared between processes: on average, once for each 64th of the budget.
    if _chance.random() * budget < added * CHECKS_PER_BUDGET:
        _trim(connection, project, budget - added)


def _trim(connection: Connection, project: str, room: int) -> None:
    """A routine's errors count apart from its other runs, so that good runs do not push them out."""
    sizes = select(runs.c.name, runs.c.errored, func.sum(_SIZE)).where(runs.c.project == project, _SIZE > 0)
    series = connection.execute(sizes.group_by(runs.c.name, runs.c.errored)).all()
    excess = sum(size for _, _, size in series) - room
    largest_first = [(-size, name, bad, _oldest_first(connection, project, name, bad)) for name, bad, size in series]
    heapq.heapify(largest_first)
    while excess > 0:
        rank, name, bad, traces = heapq.heappop(largest_first)
        run, size = next(traces)
        connection.execute(runs.update().filter_by(id=run), {"trace": None})
        excess -= size
        heapq.heappush(largest_first, (rank + size, name, bad, traces))


def _oldest_first(connection: Connection, project: str, name: str, errored: bool) -> Iterator[Any]:
    kept = select(runs.c.id, _SIZE).filter_by(project=project, name=name, errored=errored).where(_SIZE > 0)
    yield from connection.execute(kept.order_by(runs.c.number)).all()
