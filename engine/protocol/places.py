"""The map, and sub-places: temporary places inside another place."""

from engine.protocol.access import Mode
from engine.protocol.events import Story
from engine.protocol.messages import Command, Name, Page, Position, Query, Seconds, Wire

MAX_SUB_PLACES = 20  # of one place, at one time


class Place(Wire):
    name: str
    parent: str | None
    expires: str | None
    access: Mode
    controller: str | None
    routes: list[str]


class ListPlaces(Query[Page[Place]]):
    path = "/places"
    verb = "places"
    used_from = "anywhere"
    after: Position = 0


class OpenSubPlace(Command[Place]):
    """Open a sub-place one hop from here. Its maker controls it."""

    path = "/places"
    verb = "open-place"
    capability = "sub-places"
    name: Name
    lifetime_s: Seconds


class SubPlaceOpened(Story):
    tag = "town.sub-place-opened/v1"
    actor: str
    place: str
    parent: str
    expires: str

    def sentence(self) -> str:
        return f"{self.actor} opens {self.place} at {self.parent}, until {self.expires}."


class SubPlaceExpired(Story):
    tag = "town.sub-place-expired/v1"
    place: str
    parent: str
    expired: str
    returned: list[str]  # those who were inside

    def sentence(self) -> str:
        return f"{self.place} has been gone from {self.parent} since {self.expired}."
