"""Durable objects. Each is with a custodian, at a place or on a stoop."""

from typing import ClassVar, Literal

from engine.protocol.events import Story
from engine.protocol.messages import Command, Name, Page, Position, Query, Wire

Manner = Literal["gives", "puts down", "picks up", "hands over", "leaves", "takes", "withdraws"]


class Object(Wire):
    id: int
    name: str
    recipe: str
    maker: str
    custodian: str | None
    place: str | None
    stoop: str | None
    revision: int


class ListCarried(Query[Page[Object]]):
    """List what the caller carries, or what the actor `by` carries. That actor must be at the same place."""

    path = "/objects"
    verb = "carried"
    capability = "objects"
    by: Name | None = None
    after: Position = 0


class ListLying(Query[Page[Object]]):
    path = "/objects/here"
    verb = "lying"
    capability = "objects"
    after: Position = 0


class _OnObject(Wire):
    capability: ClassVar[str | None] = "objects"
    object: Position


class Give(_OnObject, Command[Object]):
    path = "/objects/give"
    verb = "give"
    to: Name


class PutDown(_OnObject, Command[Object]):
    path = "/objects/put-down"
    verb = "put-down"


class PickUp(_OnObject, Command[Object]):
    path = "/objects/pick-up"
    verb = "pick-up"


class ObjectMoved(Story):
    tag = "town.object-moved/v1"
    actor: str
    manner: Manner
    object: Object  # as it is afterwards

    def sentence(self) -> str:
        moved = self.object
        if moved.custodian:
            where = "" if moved.custodian == self.actor else f" to {moved.custodian}"
        else:
            where = f" at {moved.place}" if moved.place else f" on {moved.stoop}"
        return f"{self.actor} {self.manner} {moved.name}{where}."
