"""Making objects from the materials of a place."""

from engine.protocol.events import Story
from engine.protocol.messages import Command, Name, Query, Wire
from engine.protocol.objects import Object


class Pool(Wire):
    material: str
    amount: int
    capacity: int
    refill: int
    every_s: int


class Workshop(Wire):
    pools: list[Pool]
    recipes: dict[str, dict[str, int]]


class ViewWorkshop(Query[Workshop]):
    """The pools here, and the town's recipes."""

    path = "/making"
    verb = "workshop"
    capability = "making"


class Make(Command[Object]):
    """Make an object from the pools here. By default it is named after its recipe."""

    path = "/making"
    verb = "make"
    capability = "making"
    recipe: Name
    name: Name | None = None


class Made(Story):
    tag = "town.made/v1"
    object: Object
    place: str
    used: dict[str, int]

    def sentence(self) -> str:
        return f"{self.object.maker} makes {self.object.name} at {self.place}."
