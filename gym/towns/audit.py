"""A town's books, counted from its database and from the requests that it answered."""

from collections import Counter
from typing import Any

from sqlalchemy import func, select

from engine import tables
from engine.protocol.presence import Left
from engine.statements import selecting
from gym.kernel.ledger import Record
from gym.towns import books
from gym.towns.events import RequestServed
from gym.towns.town import Town
from workbench.database import Statement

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


class Auditor:
    def __init__(self) -> None:
        self.accepted: Counter[str] = Counter()  # commands, by path
        self.refused: Counter[str] = Counter()  # requests, by status

    def note(self, record: Record) -> None:
        if isinstance(request := record.event, RequestServed):
            if request.status >= 400:
                self.refused[str(request.status)] += 1
            elif request.method == "POST":
                self.accepted[request.path] += 1

    def audit(self, town: Town) -> dict[str, Any]:
        with town.world.view() as view:
            return {
                "sessions": books.present(view),
                "retired": [Left.model_validate_json(body).actor for (body,) in view.rows(_EVENTS, tag=Left.tag)],
                "speech": view.first(_SPEECH)[0],
                "letters": view.first(_LETTERS)[0],
                "acknowledged": [number for number, at in view.rows(_ACKNOWLEDGED) if at is not None],
                "objects": [{"name": name, "with": list(filter(None, rest))} for name, *rest in view.rows(_OBJECTS)],
                **{name: dict(view.rows(statement)) for name, statement in _BY_STATUS.items()},
                "receipts": view.first(_RECEIPTS)[0],
                "accepted": dict(self.accepted),
                "refused": dict(self.refused),
                "off_clock_rows": books.off_clock(town.run, tables.stamps(view.connection)),
            }
