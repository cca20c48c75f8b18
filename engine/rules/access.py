"""A place's controller decides who may enter. A decision never removes an actor who is already inside."""

from sqlalchemy import bindparam, select

from engine import tables
from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.access import (
    AccessSet,
    Admission,
    AdmissionChanged,
    AdmissionStatus,
    Admit,
    Deny,
    Door,
    ListAdmissions,
    RequestAccess,
    Revoke,
    SetAccess,
)
from engine.protocol.messages import Page, TownRefusal
from engine.rules import actors, places
from engine.statements import columns, deleting, inserting, paging, updating
from engine.tables import admissions

_CONTROLLED = select(tables.places.c.name).where(tables.places.c.controller == bindparam("own"))
_CONCERNING = paging(
    columns(admissions, "id place actor status").where(
        (admissions.c.actor == bindparam("own")) | admissions.c.place.in_(_CONTROLLED)
    ),
    admissions.c.id,
)
_FORGET = deleting(admissions, by="place actor")
_RECORD = inserting(admissions)
_SET_MODE = updating(tables.places, "access at", by="name")


def _record(change: Change, place: str, actor: str, status: AdmissionStatus) -> Admission:
    change.write(_FORGET, place=place, actor=actor)
    change.write(_RECORD, place=place, actor=actor, status=status)
    change.events.append(AdmissionChanged(place=place, actor=actor, status=status))
    return Admission(place=place, actor=actor, status=status)


def _check_controls(view: View, actor: Actor, place: str) -> None:
    if places.find(view, place).controller != actor.name:
        raise TownRefusal("not_controller", f"{actor.name} does not control {place}. GET /places says who does.", 403)


def _status_of(view: View, controller: Actor, command: Admit | Deny | Revoke) -> str | None:
    _check_controls(view, controller, command.place)
    return places.admission_status(view, command.place, actors.other(view, controller, command.actor).name)


def _already_admitted(name: str, place: str) -> TownRefusal:
    return TownRefusal("already_admitted", f"{name} may already enter {place}.")


def request(change: Change, actor: Actor, command: RequestAccess) -> Admission:
    site = places.find(change, command.place)
    status = places.admission_status(change, command.place, actor.name)
    if site.access != "requestable":
        raise TownRefusal("not_requestable", f"{site.name} is {site.access}, so it takes no requests.")
    if status == "admitted" or site.controller == actor.name:
        raise _already_admitted(actor.name, site.name)
    if status == "requested":
        raise TownRefusal("already_requested", f"{actor.name} has already asked. Wait for {site.controller}'s answer.")
    return _record(change, site.name, actor.name, "requested")


def admit(change: Change, actor: Actor, command: Admit) -> Admission:
    if _status_of(change, actor, command) == "admitted":
        raise _already_admitted(command.actor, command.place)
    return _record(change, command.place, command.actor, "admitted")


def deny(change: Change, actor: Actor, command: Deny) -> Admission:
    if _status_of(change, actor, command) != "requested":
        raise TownRefusal("no_request", f"{command.actor} has no request waiting. GET /access lists those that are.")
    return _record(change, command.place, command.actor, "denied")


def revoke(change: Change, actor: Actor, command: Revoke) -> Admission:
    if _status_of(change, actor, command) != "admitted":
        raise TownRefusal("not_admitted", f"{command.actor} is not admitted. GET /access lists those who are.")
    return _record(change, command.place, command.actor, "revoked")


def set_access(change: Change, actor: Actor, command: SetAccess) -> Door:
    _check_controls(change, actor, command.place)
    change.write(_SET_MODE, name=command.place, access=command.mode)
    change.events.append(AccessSet(actor=actor.name, place=command.place, mode=command.mode))
    return Door(place=command.place, mode=command.mode)


def list_admissions(view: View, actor: Actor, query: ListAdmissions) -> Page[Admission]:
    return view.page(
        _CONCERNING, lambda row: Admission(place=row[1], actor=row[2], status=row[3]), query.after, own=actor.name
    )


RULES: Rules = {
    RequestAccess: request,
    Admit: admit,
    Deny: deny,
    Revoke: revoke,
    SetAccess: set_access,
    ListAdmissions: list_admissions,
}
