"""The engine's events, and the evidence of how its town was run."""

from engine.protocol.events import Event, Operational
from engine.rules import EVENTS as TOWN_EVENTS


class RequestServed(Operational):
    tag = "town.request-served/v1"
    method: str
    path: str
    status: int
    transport: str
    credential: str


class TownClosed(Operational):
    tag = "town.closed/v1"
    database: str
    stamped_rows: int
    off_clock_rows: int


EVENTS: list[type[Event]] = [*TOWN_EVENTS, RequestServed, TownClosed]
