"""A town's books, counted from its database and from the requests that it answered."""

from collections import Counter
from typing import Any

from sqlalchemy import Column, func, select

from engine import tables
from engine.protocol.presence import Left
from gym.kernel.ledger import Record
from gym.towns.events import RequestServed
from gym.towns.town import Town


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
            connection = view.connection

            def by(column: Column[Any]) -> dict[Any, int]:
                return {row[0]: row[1] for row in connection.execute(select(column, func.count()).group_by(column))}

            things, letters, events = tables.objects.c, tables.letters.c, tables.events.c
            held = select(things.name, things.custodian, things.place, things.stoop).order_by(things.id)
            present = select(tables.actors.c.name).join(tables.sessions).order_by(tables.actors.c.name)
            left = connection.scalars(select(events.body).where(events.tag == Left.tag))
            acknowledged = select(letters.id).where(letters.acknowledged_at.is_not(None)).order_by(letters.id)
            return {
                "sessions": list(connection.scalars(present)),
                "retired": [Left.model_validate_json(body).actor for body in left],
                "speech": sum(by(tables.speech.c.place).values()),
                "letters": sum(by(letters.sender).values()),
                "acknowledged": list(connection.scalars(acknowledged)),
                "objects": [
                    {"name": name, "with": list(filter(None, rest))} for name, *rest in connection.execute(held)
                ],
                "exchanges": by(tables.exchanges.c.status),
                "admissions": by(tables.admissions.c.status),
                "stoop_entries": by(tables.stoop_entries.c.status),
                "receipts": sum(by(tables.receipts.c.actor).values()),
                "accepted": dict(self.accepted),
                "refused": dict(self.refused),
                "off_clock_rows": sum(stamp not in town.run.instants for stamp in tables.stamps(connection)),
            }
