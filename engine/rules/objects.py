"""An object is attached to exactly one custodian, place or stoop. `attach` moves it in one step."""

from typing import Any

from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.messages import Page, TownRefusal
from engine.protocol.objects import Give, ListCarried, ListLying, Manner, Object, ObjectMoved, PickUp, PutDown
from engine.rules.presence import check_together, session_of
from engine.statements import columns, matching, paging, selecting, updating
from engine.tables import objects

_FIELDS = " ".join(Object.model_fields)
_OBJECT = selecting(objects, _FIELDS, by="id")
_CARRIED = paging(columns(objects, _FIELDS).where(*matching(objects, "custodian")), objects.c.id)
_LYING = paging(columns(objects, _FIELDS).where(*matching(objects, "place")), objects.c.id)
_ATTACH = updating(objects, "custodian place stoop revision at", by="id")


def _object(row: Any) -> Object:
    return Object.model_validate(dict(zip(Object.model_fields, row, strict=True)))


def find(view: View, number: int) -> Object:
    if row := view.first(_OBJECT, id=number):
        return _object(row)
    raise TownRefusal("unknown_object", f"The town has no object {number}. GET /objects lists those you carry.", 404)


def carried(view: View, name: str, number: int) -> Object:
    """The object with this ID. Raises TownRefusal unless the actor `name` carries it."""
    found = find(view, number)
    if found.custodian != name:
        raise TownRefusal("not_custodian", f"{name} does not carry object {number}. GET /objects says who has what.")
    return found


def attach(change: Change, actor: str, manner: Manner, found: Object, **attachment: str) -> Object:
    """Move an object, and record the event. `attachment` is one of `custodian`, `place` and `stoop`."""
    update = {"custodian": None, "place": None, "stoop": None, **attachment, "revision": found.revision + 1}
    change.write(_ATTACH, id=found.id, **update)
    moved = found.model_copy(update=update)
    change.events.append(ObjectMoved(actor=actor, manner=manner, object=moved))
    return moved


def give(change: Change, actor: Actor, command: Give) -> Object:
    check_together(change, actor, command.to)
    return attach(change, actor.name, "gives", carried(change, actor.name, command.object), custodian=command.to)


def put_down(change: Change, actor: Actor, command: PutDown) -> Object:
    place = session_of(change, actor).place
    return attach(change, actor.name, "puts down", carried(change, actor.name, command.object), place=place)


def pick_up(change: Change, actor: Actor, command: PickUp) -> Object:
    place = session_of(change, actor).place
    found = find(change, command.object)
    if found.place != place:
        raise TownRefusal("not_here", f"Object {found.id} does not lie at {place}. GET /objects/here lists what does.")
    return attach(change, actor.name, "picks up", found, custodian=actor.name)


def list_carried(view: View, actor: Actor, query: ListCarried) -> Page[Object]:
    custodian = query.by or actor.name
    if custodian != actor.name:
        check_together(view, actor, custodian)
    return view.page(_CARRIED, _object, query.after, custodian=custodian)


def list_lying(view: View, actor: Actor, query: ListLying) -> Page[Object]:
    return view.page(_LYING, _object, query.after, place=session_of(view, actor).place)


RULES: Rules = {Give: give, PutDown: put_down, PickUp: pick_up, ListCarried: list_carried, ListLying: list_lying}
