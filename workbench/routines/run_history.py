"""The record of a routine's latest runs, with their traces kept within a size budget."""

import heapq
import os
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, func, select

from sandboxes.outcomes import Errored, Outcome
from workbench.base.documents import MB
from workbench.base.instants import instant_text
from workbench.base.json_values import id_range, short
from workbench.database import Statement
from workbench.errors import HostFailure, Refusal
from workbench.fixtures.trace import Trace
from workbench.routines.routine import Routine
from workbench.store.tables import projects, runs

DEFAULT_BUDGET = 256 * MB
CHECKS_PER_BUDGET = 64
_SIZE = func.length(runs.c.trace)
_random = random.SystemRandom()
KEPT = 100  # runs of each routine, and the same number of its errors
INTERRUPTED = "interrupted"  # the status and the error's code of a run whose host stopped or failed during it
_SERIES = (
    runs.c.project == bindparam("owner"),
    runs.c.name == bindparam("routine"),
    runs.c.errored == bindparam("bad"),
)
_LAST = Statement(select(runs.c.number).where(*_SERIES).order_by(runs.c.number.desc()).limit(1))
_KEEPS_TRACES = Statement(select(projects.c.keeps_traces).where(projects.c.id == bindparam("owner")))
_INSERT = Statement(runs.insert())
_FORGET = Statement(runs.delete().where(*_SERIES, runs.c.number <= bindparam("upto")))


def trace_budget() -> int:
    """The bytes that a project's traces may take. Raises Refusal if the setting is not a number."""
    if not (text := os.environ.get("WORKBENCH_TRACE_BUDGET_MB", "").strip()):
        return DEFAULT_BUDGET
    if not text.isdecimal():
        raise Refusal("invalid_input", f"WORKBENCH_TRACE_BUDGET_MB is {text!r}. Give a whole number, such as 1000.")
    return int(text) * MB


def make_room(connection: Connection, project: str, rows: list[dict[str, Any]], budget: int) -> None:
    """Erase old traces to make room for those of `rows`, which come newest first.

    A new trace that does not fit in the budget is dropped from its row.
    """
    added = 0
    for row in rows:
        if added + len(row["trace"] or b"") > budget:
            row["trace"] = None
        added += len(row["trace"] or b"")
    # Adding up the sizes of all traces costs more than a run. So we do it at random, on average once for each 64th of
    # the budget that is added. That way, processes need not share a counter.
    if _random.random() * budget < added * CHECKS_PER_BUDGET:
        _trim(connection, project, budget - added)


def _trim(connection: Connection, project: str, room: int) -> None:
    """Erase traces until the rest fit in `room`. The routine whose traces take the most loses its oldest one first.

    A routine's errors count separately from its other runs, so that good runs do not push them out.
    """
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


class Finished(NamedTuple):
    """A run that has ended and is not stored yet."""

    id: str
    at: int
    outcome: Outcome
    trace: Callable[[], bytes | None]  # called only if it is needed


class RunSummary(Struct):
    run: str
    version: str
    status: str
    at: str


def keep(
    connection: Connection, project: str, routine: Routine, finished: Sequence[Finished], budget: int = DEFAULT_BUDGET
) -> None:
    """Store finished runs, and delete the oldest. `budget` is the bytes that the project's traces may take."""
    [(keeps_traces,)] = _KEEPS_TRACES.rows(connection, {"owner": project})
    for errored in False, True:
        series = [run for run in finished if (run.outcome.status == "error") == errored]
        if not series:
            continue
        key = {"owner": project, "routine": routine.name, "bad": errored}
        last = len(series) + sum(number for (number,) in _LAST.rows(connection, key))
        shared = {"project": project, "name": routine.name, "errored": errored, "version": routine.version.id}
        rows: list[dict[str, Any]] = [
            {
                **shared,
                "number": last - age,
                "id": run.id,
                "at": run.at,
                "status": _status(run.outcome),
                "trace": run.trace() if keeps_traces and budget else None,
            }
            for age, run in enumerate(reversed(series[-KEPT:]))
        ]
        make_room(connection, project, rows, budget)
        _INSERT.for_each(connection, rows)
        if last > KEPT:
            _FORGET.rows(connection, key | {"upto": last - KEPT})


def _status(outcome: Outcome) -> str:
    return INTERRUPTED if isinstance(outcome, Errored) and outcome.code == INTERRUPTED else outcome.status


def amend(connection: Connection, run: str, trace: bytes | None) -> None:
    """Replace the trace of a run, if it has one."""
    connection.execute(runs.update().where(runs.c.id == run, runs.c.trace.is_not(None)), {"trace": trace})


def latest(connection: Connection, project: str, name: str) -> list[RunSummary]:
    """A routine's kept runs, newest first."""
    kept = select(runs.c.id, runs.c.version, runs.c.status, runs.c.at).where(
        runs.c.project == project, runs.c.name == name
    )
    rows = connection.execute(kept.order_by(runs.c.at.desc(), runs.c.number.desc()))
    return [RunSummary(run, version, status, instant_text(at)) for run, version, status, at in rows]


class KeptRun(Struct):
    run: str
    name: str
    version: str
    trace: Trace


def load(connection: Connection, project: str, prefix: str) -> KeptRun:
    """One of the project's own runs, with its trace. Raises Refusal."""
    found = select(runs.c.id, runs.c.name, runs.c.version, runs.c.trace).where(runs.c.project == project)
    bounds = id_range(prefix, 32)
    rows = connection.execute(found.where(runs.c.id.between(*bounds)).limit(2)).all() if bounds else []
    if len(rows) != 1:
        cause = "More than one run starts with" if rows else "This project has kept no run"
        raise Refusal("not_found", f"{cause} {prefix!r}. `workbench history NAME` lists the latest {KEPT}.")
    run, name, version, trace = rows[0]
    if trace is None:
        cause = "traces were switched off or pruned, or there was no room for it"
        raise Refusal("not_found", f"Run {short(run)} has no trace: {cause}. See `workbench traces --help`.")
    try:
        return KeptRun(run, name, version, msgspec.json.decode(trace, type=Trace))
    except (ValueError, TypeError):
        raise HostFailure(
            "corrupt", f"The trace of run {short(run)} is damaged. `workbench prune {name}` erases it."
        ) from None


def traced(connection: Connection, project: str, name: str) -> Iterator[KeptRun]:
    """A routine's kept traces, newest first, read one at a time."""
    for summary in latest(connection, project, name):
        with suppress(Refusal, HostFailure):
            yield load(connection, project, summary.run)


class Usage(Struct):
    name: str
    runs: int
    errors: int
    last_run: str


def usage(connection: Connection, project: str) -> list[Usage]:
    """How often each routine has ever run. Runs are numbered, so the count includes those that were deleted."""
    series = select(runs.c.name, runs.c.errored, func.max(runs.c.number), func.max(runs.c.at)).filter_by(
        project=project
    )
    found: dict[str, Usage] = {}
    for name, errored, count, at in connection.execute(series.group_by(runs.c.name, runs.c.errored)).all():
        one = found.setdefault(name, Usage(name, 0, 0, ""))
        one.runs += count
        if errored:
            one.errors += count
        one.last_run = max(one.last_run, instant_text(at))
    return sorted(found.values(), key=lambda one: one.last_run, reverse=True)
