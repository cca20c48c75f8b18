"""A stoop holds a bounded number of entries. Another actor may take one, and whoever left it may withdraw it."""

from typing import Literal

from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.messages import TownRefusal
from engine.protocol.stoops import Entry, LeaveOnStoop, Stoop, Stoops, TakeFromStoop, ViewStoops, WithdrawFromStoop
from engine.rules import objects
from engine.rules.presence import session_of
from engine.statements import inserting, selecting, updating
from engine.tables import stoop_entries, stoops

_STOOP = selecting(stoops, "place capacity", by="name")
_HERE = selecting(stoops, "name capacity", by="place")
_ENTRY = selecting(stoop_entries, "stoop left_by status object", by="id")
_ENTRIES = selecting(stoop_entries, "id", by="stoop status")
_LEAVE = inserting(stoop_entries, returning_id=True)
_CLOSE = updating(stoop_entries, "status at", by="id")


def _entry(view: View, number: int) -> Entry:
    row = view.first(_ENTRY, id=number)
    if not row:
        raise TownRefusal("unknown_entry", f"No stoop has had an entry {number}. GET /stoops lists those here.", 404)
    stoop, left_by, status, held = row
    return Entry(id=number, stoop=stoop, left_by=left_by, status=status, object=objects.find(view, held))


def _capacity_within_reach(view: View, actor: Actor, stoop: str) -> int:
    """The stoop's capacity. Raises TownRefusal unless the stoop is at the actor's place."""
    here = session_of(view, actor).place
    row = view.first(_STOOP, name=stoop)
    if not row:
        raise TownRefusal("unknown_stoop", f"No stoop is named {stoop!r}. GET /stoops lists those here.", 404)
    place, capacity = row
    if place != here:
        raise TownRefusal("not_here", f"{stoop} is at {place}. Go there first.")
    return int(capacity)


def leave(change: Change, actor: Actor, command: LeaveOnStoop) -> Entry:
    stoop = command.stoop
    capacity = _capacity_within_reach(change, actor, stoop)
    found = objects.carried(change, actor.name, command.object)
    if len(change.rows(_ENTRIES, stoop=stoop, status="left")) >= capacity:
        raise TownRefusal("stoop_full", f"{stoop} holds {capacity} and is full. Wait until something is taken.")
    objects.attach(change, actor.name, "leaves", found, stoop=stoop)
    return _entry(change, change.write(_LEAVE, stoop=stoop, left_by=actor.name, status="left", object=found.id))


def _remove(change: Change, actor: Actor, number: int, status: Literal["taken", "withdrawn"]) -> Entry:
    entry = _entry(change, number)
    _capacity_within_reach(change, actor, entry.stoop)
    if entry.status != "left":
        raise TownRefusal("entry_gone", f"Entry {number} is already {entry.status}. GET /stoops lists what is left.")
    allowed = "withdrawn" if entry.left_by == actor.name else "taken"
    if status != allowed:
        raise TownRefusal("wrong_party", f"{entry.left_by} can withdraw this entry, and anyone else can take it.", 403)
    objects.attach(
        change, actor.name, "takes" if status == "taken" else "withdraws", entry.object, custodian=actor.name
    )
    change.write(_CLOSE, id=number, status=status)
    return _entry(change, number)


def take(change: Change, actor: Actor, command: TakeFromStoop) -> Entry:
    return _remove(change, actor, command.entry, "taken")


def withdraw(change: Change, actor: Actor, command: WithdrawFromStoop) -> Entry:
    return _remove(change, actor, command.entry, "withdrawn")


def view_stoops(view: View, actor: Actor, query: ViewStoops) -> Stoops:
    def entries(stoop: str) -> list[Entry]:
        return [_entry(view, number) for (number,) in view.rows(_ENTRIES, stoop=stoop, status="left")]

    here = view.rows(_HERE, place=session_of(view, actor).place)
    return Stoops(stoops=[Stoop(name=name, capacity=capacity, entries=entries(name)) for name, capacity in here])


RULES: Rules = {LeaveOnStoop: leave, TakeFromStoop: take, WithdrawFromStoop: withdraw, ViewStoops: view_stoops}
