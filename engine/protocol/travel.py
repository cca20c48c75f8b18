"""Travel between towns. One travel ID names three records: at the directory, the source and the destination."""

from typing import Annotated, Literal

from pydantic import Field

from engine.protocol.events import Story
from engine.protocol.messages import Command, Name, Position, Query, Wire
from engine.protocol.presence import Session
from engine.protocol.proofs import PublicKey

TravelId = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


class Destinations(Wire):
    hub: str  # the place of this town from which one departs
    towns: list[str]


class ListDestinations(Query[Destinations]):
    """The other towns of the federation."""

    path = "/travel"
    verb = "towns"
    capability = "travel"


class Ticket(Wire):
    travel: TravelId
    to: str
    url: str


class Depart(Command[Ticket]):
    """At the hub, end the session and start a journey to another town."""

    path = "/travel/depart"
    verb = "depart"
    capability = "travel"
    session: Position
    to: Name


class Arrive(Command[Session]):
    """End a journey at the destination's hub. The town admits a new resident if the directory confirms the journey."""

    path = "/travel/arrive"
    capability = "travel"
    travel: TravelId


class Node(Wire):
    name: str
    url: str


class Nodes(Wire):
    items: list[Node]


class ListNodes(Query[Nodes]):
    """List the federation's towns. A town sends this request, and those below, to the directory."""

    path = "/directory/towns"


class Travel(Wire):
    travel: str
    traveller: str
    identity: str
    source: str
    destination: str
    url: str  # the destination's
    status: Literal["started", "departed", "arrived"]


class FindTravel(Query[Travel]):
    path = "/directory/travel"
    travel: TravelId


class StartTravel(Command[Travel]):
    path = "/directory/start"
    travel: TravelId
    traveller: Name
    identity: PublicKey
    destination: Name


class ConfirmDeparture(Command[Travel]):
    path = "/directory/depart"
    travel: TravelId


class ConfirmArrival(Command[Travel]):
    path = "/directory/arrive"
    travel: TravelId


class Departed(Story):
    tag = "town.departed/v1"
    actor: str
    place: str
    to: str

    def sentence(self) -> str:
        return f"{self.actor} sets out from {self.place} for {self.to}."


class Landed(Story):
    tag = "town.landed/v1"
    actor: str
    town: str
    source: str

    def sentence(self) -> str:
        return f"{self.actor} reaches {self.town} from {self.source}."
