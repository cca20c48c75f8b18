"""An exchange goes from open to completed, declined or cancelled. An offer reserves nothing."""

from typing import Any

from sqlalchemy import bindparam

from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.exchanges import Accept, Cancel, Decline, Exchange, ExchangeChanged, ListExchanges, Offer, Status
from engine.protocol.messages import Page, TownRefusal
from engine.rules.objects import attach, carried
from engine.rules.presence import check_together
from engine.statements import columns, inserting, matching, paging, selecting, updating
from engine.tables import exchanges

_FIELDS = " ".join(Exchange.model_fields)
_EXCHANGE = selecting(exchanges, _FIELDS, by="id")
_OWN = (exchanges.c.proposer == bindparam("own")) | (exchanges.c.recipient == bindparam("own"))
_LIST = paging(columns(exchanges, _FIELDS).where(_OWN, *matching(exchanges, "status")), exchanges.c.id)
_OPEN = inserting(exchanges, returning_id=True)
_CLOSE = updating(exchanges, "status at", by="id")


def _exchange(row: Any) -> Exchange:
    return Exchange.model_validate(dict(zip(Exchange.model_fields, row, strict=True)))


def _record_event(change: Change, number: int) -> Exchange:
    exchange = _exchange(change.first(_EXCHANGE, id=number))
    change.events.append(ExchangeChanged(exchange=exchange))
    return exchange


def _close(change: Change, actor: Actor, number: int, status: Status) -> Exchange:
    row = change.first(_EXCHANGE, id=number)
    exchange = _exchange(row) if row else None
    if exchange is None or actor.name not in (exchange.proposer, exchange.recipient):
        raise TownRefusal("unknown_exchange", f"{actor.name} has no exchange {number}. GET /exchanges lists them.", 404)
    if actor.name != (exchange.proposer if status == "cancelled" else exchange.recipient):
        message = f"Only {exchange.proposer} can cancel this exchange, and only {exchange.recipient} can answer it."
        raise TownRefusal("wrong_party", message, 403)
    if exchange.status != "open":
        raise TownRefusal("exchange_closed", f"Exchange {number} is already {exchange.status}. Make a new offer.")
    change.write(_CLOSE, id=number, status=status)
    return _record_event(change, number)


def offer(change: Change, actor: Actor, command: Offer) -> Exchange:
    check_together(change, actor, command.to)
    offered = carried(change, actor.name, command.offered)
    wanted = carried(change, command.to, command.wanted)
    terms = {"proposer": actor.name, "recipient": command.to, "offered": offered.id, "wanted": wanted.id}
    return _record_event(change, change.write(_OPEN, **terms, status="open"))


def accept(change: Change, actor: Actor, command: Accept) -> Exchange:
    exchange = _close(change, actor, command.exchange, "completed")
    check_together(change, actor, exchange.proposer)
    for giver, number, taker in [
        (exchange.proposer, exchange.offered, exchange.recipient),
        (exchange.recipient, exchange.wanted, exchange.proposer),
    ]:
        attach(change, giver, "hands over", carried(change, giver, number), custodian=taker)
    return exchange


def decline(change: Change, actor: Actor, command: Decline) -> Exchange:
    return _close(change, actor, command.exchange, "declined")


def cancel(change: Change, actor: Actor, command: Cancel) -> Exchange:
    return _close(change, actor, command.exchange, "cancelled")


def list_exchanges(view: View, actor: Actor, query: ListExchanges) -> Page[Exchange]:
    return view.page(_LIST, _exchange, query.after, own=actor.name, status=query.status)


RULES: Rules = {Offer: offer, Accept: accept, Decline: decline, Cancel: cancel, ListExchanges: list_exchanges}
