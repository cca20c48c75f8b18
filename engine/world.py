"""The one path of every change: look up the key, apply the rule, then commit state, events and receipt together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from engine import tables
from engine.change import Change, Rules, View
from engine.clock import Clock
from engine.delivery import DeliveryPolicy, at_once
from engine.protocol.messages import Command, Query, Request, TownRefusal, Wire
from engine.rules import RULES, layout, sub_places
from engine.statements import inserting, selecting
from engine.verification import Caller
from workbench.base.instants import instant_text
from workbench.base.json_values import digest, encode
from workbench.database import Database

Observer = Callable[[Change], None]

_RECEIPT = selecting(tables.receipts, "request_digest body", by="actor key")
_KEEP_RECEIPT = inserting(tables.receipts)
_KEEP_EVENT = inserting(tables.events)


@dataclass(frozen=True)
class World:
    """A town's state and rules, without HTTP."""

    database: Database
    clock: Clock
    delivery: DeliveryPolicy = at_once
    observer: Observer | None = None
    durable: bool = True
    before_commit: Callable[[], None] | None = None  # called in `perform`; if it raises, the change is rolled back
    rules: Rules = field(default_factory=RULES.copy)

    @contextmanager
    def view(self) -> Iterator[View]:
        with self.database.read() as connection:
            yield View(connection, self.clock())

    @contextmanager
    def change(self) -> Iterator[Change]:
        """Open a transaction. The operator uses this directly, and an actor's change comes through `perform`."""
        with self.database.write(self.durable) as connection:
            change = Change(connection, self.clock(), self.delivery)
            sub_places.clear_expired(change)
            yield change
            for event in change.events:
                change.write(_KEEP_EVENT, tag=event.tag, body=event.model_dump_json())
        if self.observer:
            self.observer(change)

    def spend_proof(self, caller: Caller) -> None:
        """Record the caller's signature as used, for a request that commits nothing else."""
        if caller.stamp:
            with self.database.write(durable=False) as connection:
                caller.spend_proof(connection)

    def answer(self, caller: Caller, query: Query[Any]) -> str:
        """Return the query's answer as JSON. Raises TownRefusal."""
        with self.view() as view:
            if not sub_places.any_expired(view):
                return self._apply(view, caller, query).model_dump_json()
        with self.change() as change:
            return self._apply(change, caller, query).model_dump_json()

    def perform(self, caller: Caller, key: str, command: Command[Any]) -> str:
        """Carry out a command, and return its receipt as JSON. Raises TownRefusal.

        A repeated request gets the first receipt and changes nothing.
        """
        generation = caller.certificate.generation if caller.certificate else 0
        request = digest(f"{generation} {command.path} {command.model_dump_json()}".encode())
        with self.change() as change:
            caller.spend_proof(change.connection)
            if earlier := change.first(_RECEIPT, actor=caller.actor.id, key=key):
                earlier_request, earlier_receipt = earlier
                if earlier_request != request:
                    raise TownRefusal("key_reused", f"The key {key!r} belongs to another request. Use a new key.")
                return str(earlier_receipt)
            result = self._apply(change, caller, command).model_dump()
            receipt = encode({"key": key, "at": instant_text(change.now_ms), "result": result}).decode()
            change.write(_KEEP_RECEIPT, actor=caller.actor.id, key=key, request_digest=request, body=receipt)
            if self.before_commit:
                self.before_commit()
        return receipt

    def _apply(self, view: View, caller: Caller, request: Request[Any]) -> Wire:
        # The session is checked after the key, so that `Leave` can be retried with the session that it ended.
        if request.session_bound:
            caller.check_session(view)
        layout.check_offered(view, request.capability)
        return self.rules[type(request)](view, caller.actor, request)
