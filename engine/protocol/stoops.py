"""Stoops, where an object is left for anyone to take."""

from typing import Literal

from engine.protocol.messages import Command, Name, Position, Query, Wire
from engine.protocol.objects import Object


class Entry(Wire):
    id: int
    stoop: str
    left_by: str
    status: Literal["left", "taken", "withdrawn"]
    object: Object


class Stoop(Wire):
    name: str
    capacity: int
    entries: list[Entry]


class Stoops(Wire):
    stoops: list[Stoop]


class ViewStoops(Query[Stoops]):
    """The stoops here, and what is on them."""

    path = "/stoops"
    verb = "stoops"
    capability = "stoops"


class LeaveOnStoop(Command[Entry]):
    path = "/stoops/leave"
    verb = "leave-on-stoop"
    capability = "stoops"
    stoop: Name
    object: Position


class TakeFromStoop(Command[Entry]):
    path = "/stoops/take"
    verb = "take"
    capability = "stoops"
    entry: Position


class WithdrawFromStoop(Command[Entry]):
    path = "/stoops/withdraw"
    verb = "withdraw"
    capability = "stoops"
    entry: Position
