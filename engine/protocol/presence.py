"""Sessions, movement and the scene."""

from engine.protocol.events import Story
from engine.protocol.messages import Command, Name, Position, Query, Wire


class Session(Wire):
    session: int
    place: str


class Me(Wire):
    name: str
    session: int | None
    place: str | None


class Identify(Query[Me]):
    """Who the caller is, and which session it holds."""

    path = "/me"
    verb = "me"
    used_from = "anywhere"
    session_bound = False


class Enter(Command[Session]):
    """Begin a session at a place."""

    path = "/session"
    verb = "enter"
    used_from = "hearth"
    place: Name


class Leave(Command[Session]):
    """End the session. The request names it, so that a late request cannot end the next session."""

    path = "/session/leave"
    verb = "leave"
    session: Position


class Move(Command[Session]):
    """Take one hop along a route."""

    path = "/session/move"
    verb = "move"
    to: Name


class Scene(Wire):
    place: str
    present: list[str]
    routes: list[str]


class Look(Query[Scene]):
    """See the place, the others who are there, and the places one hop away."""

    path = "/scene"
    verb = "scene"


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
