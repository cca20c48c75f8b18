"""Sessions, movement and the scene."""

from engine.protocol.events import Story
from engine.protocol.messages import Command, Name, Query, Wire


class Session(Wire):
    session: int
    place: str


class Enter(Command[Session]):
    """Begin a session at a place."""

    path = "/session"
    place: Name


class Leave(Command[Session]):
    """End the session."""

    path = "/session/leave"


class Move(Command[Session]):
    """Take one hop along a route."""

    path = "/session/move"
    to: Name


class Scene(Wire):
    place: str
    present: list[str]
    routes: list[str]


class Look(Query[Scene]):
    """See the place, the others who are there, and the places one hop away."""

    path = "/scene"


class Entered(Story):
    tag = "town.entered/v1"
    actor: str
    place: str

    def sentence(self) -> str:
        return f"{self.actor} arrives at {self.place}."


class Left(Story):
    tag = "town.left/v1"
    actor: str
    place: str

    def sentence(self) -> str:
        return f"{self.actor} leaves the town from {self.place}."


class Moved(Story):
    tag = "town.moved/v1"
    actor: str
    origin: str
    place: str

    def sentence(self) -> str:
        return f"{self.actor} walks from {self.origin} to {self.place}."
