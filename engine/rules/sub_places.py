"""Listing places, and opening sub-places.

When a sub-place expires, the actors and objects in it move to its parent, and its name is free again.
"""

from sqlalchemy import bindparam

from engine import tables
from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.messages import Page, TownRefusal
from engine.protocol.places import MAX_SUB_PLACES, ListPlaces, OpenSubPlace, Place, SubPlaceExpired, SubPlaceOpened
from engine.rules import places, presence
from engine.statements import columns, deleting, inserting, paging, selecting
from engine.tables import objects
from workbench.base.instants import instant_text
from workbench.database import Statement

_PLACES = paging(columns(tables.places, places.FIELDS), tables.places.c.id)
_CHILDREN = selecting(tables.places, "id", by="parent")
_EXPIRED = Statement(
    columns(tables.places, "name parent expires")
    .where(tables.places.c.expires <= bindparam("now"))
    .order_by(tables.places.c.expires, tables.places.c.id)
)
_OPEN = inserting(tables.places)
_JOIN = inserting(tables.routes)
_UNJOIN = deleting(tables.routes, by="origin destination")
_FORGET_ADMISSIONS = deleting(tables.admissions, by="place")
_REMOVE = deleting(tables.places, by="name")
_RETURN_OBJECTS = Statement(
    objects.update()
    .where(objects.c.place == bindparam("name"))
    .values(place=bindparam("parent"), revision=objects.c.revision + 1, at=bindparam("at"))
)


def _shown(view: View, site: places.Site) -> Place:
    return Place(
        name=site.name,
        parent=site.parent,
        expires=None if site.expires is None else instant_text(site.expires),
        access=site.access,
        controller=site.controller,
        routes=places.neighbours(view, site.name),
    )


def list_places(view: View, actor: Actor, query: ListPlaces) -> Page[Place]:
    return view.page(_PLACES, lambda row: _shown(view, places.Site(*row)), query.after)


def open_sub_place(change: Change, actor: Actor, command: OpenSubPlace) -> Place:
    here = places.find(change, presence.session_of(change, actor).place)
    name = command.name
    if here.parent:
        raise TownRefusal("nested_place", f"{here.name} is itself a sub-place. Go back to {here.parent} first.")
    places.check_free(change, name)
    if len(change.rows(_CHILDREN, parent=here.name)) >= MAX_SUB_PLACES:
        raise TownRefusal("place_full", f"{here.name} has {MAX_SUB_PLACES} sub-places. Wait for one to expire.")
    expires = change.now_ms + command.lifetime_s * 1000
    change.write(_OPEN, name=name, parent=here.name, expires=expires, access="public", controller=actor.name)
    change.write(_JOIN, origin=here.name, destination=name)
    change.write(_JOIN, origin=name, destination=here.name)
    change.events.append(SubPlaceOpened(actor=actor.name, place=name, parent=here.name, expires=instant_text(expires)))
    return _shown(change, places.find(change, name))


def any_expired(view: View) -> bool:
    return bool(view.rows(_EXPIRED, now=view.now_ms))


def clear_expired(change: Change) -> None:
    for name, parent, expires in change.rows(_EXPIRED, now=change.now_ms):
        inside = presence.present_at(change, name)
        for actor in inside:
            change.write(presence.MOVE, actor=actor.id, place=parent)
        change.write(_RETURN_OBJECTS, name=name, parent=parent)
        change.write(_UNJOIN, origin=parent, destination=name)
        change.write(_UNJOIN, origin=name, destination=parent)
        change.write(_FORGET_ADMISSIONS, place=name)
        change.write(_REMOVE, name=name)
        names = [actor.name for actor in inside]
        change.events.append(SubPlaceExpired(place=name, parent=parent, expired=instant_text(expires), returned=names))


RULES: Rules = {ListPlaces: list_places, OpenSubPlace: open_sub_place}
