"""What is counted from a town's database."""

from collections import Counter
from typing import Any

from sqlalchemy import func, select

from engine import tables
from engine.change import View
from engine.protocol.presence import Left
from engine.statements import selecting
from engine.world import World
from gym.kernel.run import Run
from gym.towns.events import TownClosed
from workbench.database import Statement

_PRESENT = Statement(select(tables.actors.c.name).join(tables.sessions).order_by(tables.actors.c.name))
_EVENTS = selecting(tables.events, "body", by="tag")
_ACKNOWLEDGED = selecting(tables.letters, "id acknowledged_at")
_OBJECTS = selecting(tables.objects, "name custodian place stoop")
_SPEECH, _LETTERS, _RECEIPTS = (
    Statement(select(func.count()).select_from(table)) for table in (tables.speech, tables.letters, tables.receipts)
)
_BY_STATUS = {
    table.name: Statement(select(table.c.status, func.count()).group_by(table.c.status))
    for table in (tables.exchanges, tables.admissions, tables.stoop_entries)
}


def present(view: View) -> list[str]:
    return [name for (name,) in view.rows(_PRESENT)]


def off_clock(run: Run, stamps: list[int]) -> int:
    """Count the stamps that hold a time which the run's clock never showed."""
    return sum(stamp not in run.instants for stamp in stamps)


def closed(run: Run, view: View, stamps: list[int]) -> TownClosed:
    database = view.connection.dialect.name
    return TownClosed(database=database, stamped_rows=len(stamps), off_clock_rows=off_clock(run, stamps))


def audit_town(run: Run, world: World, accepted: Counter[str], refused: Counter[str]) -> dict[str, Any]:
    """The answer to `gym.audit`. `accepted` and `refused` are the run's counts of requests."""
    with world.view() as view:
        return {
            "sessions": present(view),
            "retired": [Left.model_validate_json(body).actor for (body,) in view.rows(_EVENTS, tag=Left.tag)],
            "speech": view.first(_SPEECH)[0],
            "letters": view.first(_LETTERS)[0],
            "acknowledged": [number for number, at in view.rows(_ACKNOWLEDGED) if at is not None],
            "objects": [{"name": name, "with": list(filter(None, rest))} for name, *rest in view.rows(_OBJECTS)],
            **{name: dict(view.rows(statement)) for name, statement in _BY_STATUS.items()},
            "receipts": view.first(_RECEIPTS)[0],
            "accepted": dict(accepted),
            "refused": dict(refused),
            "off_clock_rows": off_clock(run, tables.stamps(view.connection)),
        }
