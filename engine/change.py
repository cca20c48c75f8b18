"""What a rule works with."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy import Connection

from engine import tables
from engine.delivery import Actor, Delivery, DeliveryPolicy
from engine.protocol.events import Event

_ARRIVE = tables.inserting(tables.inbox)


@dataclass
class View:
    """The world at one instant."""

    connection: Connection
    now_ms: int


@dataclass
class Change(View):
    """One transaction. If the rule raises, none of it happened."""

    policy: DeliveryPolicy
    events: list[Event] = field(default_factory=list)
    arrived: list[Delivery] = field(default_factory=list)

    def send(self, kind: str, message: int, sender: Actor, recipients: Iterable[Actor]) -> list[Actor]:
        """Returns those whom the delivery policy lets the message reach now."""
        admitted = list(filter(self.policy, (Delivery(kind, message, sender, recipient) for recipient in recipients)))
        self.hand_over(admitted)
        return [delivery.recipient for delivery in admitted]

    def hand_over(self, deliveries: list[Delivery]) -> None:
        rows = [
            {"recipient": one.recipient.id, "kind": one.kind, "message": one.message, "at": self.now_ms}
            for one in deliveries
        ]
        _ARRIVE.for_each(self.connection, rows)
        self.arrived += deliveries
