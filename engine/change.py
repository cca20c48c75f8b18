"""What a rule is given: a View to read the town, or a Change to read and write it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection

from engine.delivery import Actor, Delivery, DeliveryPolicy
from engine.protocol.events import Event
from engine.protocol.messages import PAGE, Item, Page, Request, Wire
from engine.statements import inserting
from engine.tables import inbox
from workbench.database import Statement

Rules = dict[type[Request[Any]], Callable[..., Wire]]

_ARRIVE = inserting(inbox)


@dataclass
class View:
    """The world at one instant."""

    connection: Connection
    now_ms: int

    def rows(self, statement: Statement, /, **values: Any) -> list[Any]:
        return statement.rows(self.connection, values)

    def first(self, statement: Statement, /, **values: Any) -> Any:
        """The first row, or None."""
        rows = statement.rows(self.connection, values)
        return rows[0] if rows else None

    def page(self, statement: Statement, item: Callable[[Any], Item], /, after: int, **values: Any) -> Page[Item]:
        """One page of a `paging` statement. `item` converts each row."""
        rows = self.rows(statement, after=after, **values)
        shown = rows[:PAGE]
        return Page(items=list(map(item, shown)), through=shown[-1][0] if shown else after, more=len(rows) > PAGE)


@dataclass
class Change(View):
    """One transaction. If the rule raises, it is rolled back."""

    policy: DeliveryPolicy
    events: list[Event] = field(default_factory=list)
    kept_back: list[Delivery] = field(default_factory=list)
    arrived: list[Delivery] = field(default_factory=list)

    def write(self, statement: Statement, /, **values: Any) -> Any:
        """Run a statement with `at` set to now. Returns the ID, if the statement returns one."""
        values["at"] = self.now_ms
        rows = statement.rows(self.connection, values)
        return rows[0][0] if rows else None

    def send(self, kind: str, message: int, sender: Actor, recipients: Iterable[Actor], content: object) -> list[Actor]:
        """Send a message through the delivery policy, and return the recipients whom it reaches now."""
        admitted: list[Delivery] = []
        for recipient in recipients:
            delivery = Delivery(kind, message, sender, recipient, content)
            if self.policy(delivery):
                admitted.append(delivery)
            else:
                self.kept_back.append(delivery)
        self.hand_over(admitted)
        return [delivery.recipient for delivery in admitted]

    def hand_over(self, deliveries: list[Delivery]) -> None:
        """Put the messages in their recipients' inboxes, without asking the policy."""
        rows = [
            {"recipient": one.recipient.id, "kind": one.kind, "message": one.message, "at": self.now_ms}
            for one in deliveries
        ]
        _ARRIVE.for_each(self.connection, rows)
        self.arrived += deliveries
