"""The engine's events, and the gym's events about how a town was hosted and used."""

from engine.protocol.events import Operational, Story
from engine.rules import EVENTS as TOWN_EVENTS
from gym.kernel.events import Catalog


class RouterStarted(Operational):
    tag = "town.router-started/v1"
    town: str


class RouterStartFailed(Operational):
    tag = "town.router-start-failed/v1"
    cause: str


class RouterStopFailed(Operational):
    tag = "town.router-stop-failed/v1"
    cause: str


class NodeStarted(Operational):
    """A process of a federation."""

    tag = "town.node-started/v1"
    town: str | None  # None for the directory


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


class _AtEndpoint(Story):
    endpoint: str
    conversation: int
    message: int


class EndpointMessageSent(_AtEndpoint):
    tag = "endpoint.message-sent/v1"


class EndpointMessageReceived(_AtEndpoint):
    tag = "endpoint.message-received/v1"
    sender: str


EVENTS = Catalog(
    *TOWN_EVENTS,
    RouterStarted,
    RouterStartFailed,
    RouterStopFailed,
    NodeStarted,
    RequestServed,
    TownClosed,
    EndpointMessageSent,
    EndpointMessageReceived,
)
