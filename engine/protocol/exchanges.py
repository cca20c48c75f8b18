"""Swapping one object for another, with both actors' consent."""

from typing import ClassVar, Literal

from engine.protocol.events import Story
from engine.protocol.messages import Command, Name, Page, Position, Query, Wire

Status = Literal["open", "completed", "declined", "cancelled"]


class Exchange(Wire):
    id: int
    proposer: str
    recipient: str
    offered: int
    wanted: int
    status: Status


class Offer(Command[Exchange]):
    path = "/exchanges"
    verb = "offer"
    capability = "exchanges"
    to: Name
    offered: Position
    wanted: Position


class _OnExchange(Wire):
    capability: ClassVar[str | None] = "exchanges"
    exchange: Position


class Accept(_OnExchange, Command[Exchange]):
    path = "/exchanges/accept"
    verb = "accept"


class Decline(_OnExchange, Command[Exchange]):
    path = "/exchanges/decline"
    verb = "decline"


class Cancel(_OnExchange, Command[Exchange]):
    path = "/exchanges/cancel"
    verb = "cancel"


class ListExchanges(Query[Page[Exchange]]):
    """List the exchanges that the actor has offered or has been offered."""

    path = "/exchanges"
    verb = "exchanges"
    capability = "exchanges"
    status: Status = "open"
    after: Position = 0


class ExchangeChanged(Story):
    tag = "town.exchange-changed/v1"
    exchange: Exchange

    def sentence(self) -> str:
        exchange = self.exchange
        return f"The exchange that {exchange.proposer} offers {exchange.recipient} is {exchange.status}."
