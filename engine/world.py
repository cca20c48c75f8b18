"""The one path of every change: look up the key, apply the rule, then commit state, events and receipt together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, select

from engine import tables
from engine.change import Change, View
from engine.clock import Clock
from engine.delivery import Actor, DeliveryPolicy
from engine.protocol.messages import Command, TownRefusal, Wire
from engine.tables import receipts
from workbench.database import Database, Statement
from workbench.values import digest, encode, instant_text

Observer = Callable[[Change], None]

_RECEIPT = Statement(
    select(receipts.c.request_digest, receipts.c.body).where(
        receipts.c.actor == bindparam("actor"), receipts.c.key == bindparam("key")
    )
)
_KEEP_RECEIPT = tables.inserting(receipts)
_KEEP_EVENT = tables.inserting(tables.events)


@dataclass(frozen=True)
class World:
    database: Database
    clock: Clock
    delivery: DeliveryPolicy
    observer: Observer | None
    durable: bool

    @contextmanager
    def view(self) -> Iterator[View]:
        with self.database.read() as connection:
            yield View(connection, self.clock())

    @contextmanager
    def change(self) -> Iterator[Change]:
        """The operator uses this directly. An actor's change comes through `perform`."""
        with self.database.write(self.durable) as connection:
            change = Change(connection, self.clock(), self.delivery)
            yield change
            rows = [{"tag": one.tag, "body": one.model_dump_json(), "at": change.now_ms} for one in change.events]
            _KEEP_EVENT.for_each(connection, rows)
        if self.observer:
            self.observer(change)

    def perform(self, actor: Actor, key: str, command: Command[Any], rule: Callable[[Change, Actor, Any], Wire]) -> str:
        """The receipt, as JSON. A repeated request gets the first receipt and changes nothing. Raises TownRefusal."""
        request = digest(f"{command.path} {command.model_dump_json()}".encode())
        identity = {"actor": actor.id, "key": key}
        with self.change() as change:
            for earlier_request, earlier_receipt in _RECEIPT.rows(change.connection, identity):
                if earlier_request != request:
                    raise TownRefusal("key_reused", f"The key {key!r} belongs to another request. Use a new key.")
                return str(earlier_receipt)
            result = rule(change, actor, command).model_dump()
            receipt = encode({"key": key, "at": instant_text(change.now_ms), "result": result}).decode()
            _KEEP_RECEIPT.rows(
                change.connection, identity | {"request_digest": request, "body": receipt, "at": change.now_ms}
            )
        return receipt
