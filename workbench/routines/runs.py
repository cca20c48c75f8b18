"""The record of a routine's latest runs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection, bindparam, select

from workbench.database import Statement
from workbench.routines.routine import Routine
from workbench.store.tables import runs
from workbench.values import instant_text

KEPT = 100  # and as many errors

_SERIES = (
    runs.c.project == bindparam("owner"),
    runs.c.name == bindparam("routine"),
    runs.c.errored == bindparam("bad"),
)
_LAST = Statement(select(runs.c.number).where(*_SERIES).order_by(runs.c.number.desc()).limit(1))
_INSERT = Statement(runs.insert())
_FORGET = Statement(runs.delete().where(*_SERIES, runs.c.number <= bindparam("upto")))


class Finished(NamedTuple):
    id: str
    at: int
    status: str
    trace: Callable[[], bytes | None]  # called only if the run is among those kept


class RunSummary(Struct):
    run: str
    version: str
    status: str
    at: str


def keep(connection: Connection, project: str, routine: Routine, finished: Sequence[Finished]) -> None:
    for errored in False, True:
        if not (series := [run for run in finished if (run.status == "error") == errored]):
            continue
        key = {"owner": project, "routine": routine.name, "bad": errored}
        last = len(series) + sum(number for (number,) in _LAST.rows(connection, key))
        shared = {"project": project, "name": routine.name, "errored": errored, "version": routine.version.id}
        rows = [
            {**shared, "number": last - age, "id": run.id, "at": run.at, "status": run.status, "trace": run.trace()}
            for age, run in enumerate(reversed(series[-KEPT:]))
        ]
        _INSERT.for_each(connection, rows)
        if last > KEPT:
            _FORGET.rows(connection, key | {"upto": last - KEPT})


def latest(connection: Connection, project: str, name: str) -> list[RunSummary]:
    """Newest first."""
    kept = select(runs.c.id, runs.c.version, runs.c.status, runs.c.at).where(
        runs.c.project == project, runs.c.name == name
    )
    rows = connection.execute(kept.order_by(runs.c.at.desc(), runs.c.number.desc()))
    return [RunSummary(run, version, status, instant_text(at)) for run, version, status, at in rows]
