"""Places, the routes between them, and who may enter."""

from typing import NamedTuple

from engine.change import View
from engine.delivery import Actor
from engine.protocol.access import Mode
from engine.protocol.messages import TownRefusal
from engine.statements import selecting
from engine.tables import admissions, places, routes


class Site(NamedTuple):
    """A place as the database holds it."""

    id: int
    name: str
    parent: str | None
    expires: int | None
    access: Mode
    controller: str | None


FIELDS = " ".join(Site._fields)
_PLACE = selecting(places, FIELDS, by="name")
_NEIGHBOURS = selecting(routes, "destination", by="origin")
_ADMISSION = selecting(admissions, "status", by="place actor")


def find(view: View, name: str) -> Site:
    if row := view.first(_PLACE, name=name):
        return Site(*row)
    raise TownRefusal("unknown_place", f"The town has no place named {name!r}. Check its spelling.", 404)


def check_free(view: View, name: str) -> None:
    if view.rows(_PLACE, name=name):
        raise TownRefusal("name_taken", f"The town already has a place named {name!r}. Choose another name.")


def neighbours(view: View, place: str) -> list[str]:
    return [name for (name,) in view.rows(_NEIGHBOURS, origin=place)]


def admission_status(view: View, place: str, actor: str) -> str | None:
    row = view.first(_ADMISSION, place=place, actor=actor)
    return row[0] if row else None


def check_may_enter(view: View, actor: Actor, site: Site) -> None:
    if site.access == "closed":
        raise TownRefusal("place_closed", f"{site.name} is closed. Only {site.controller} can open it.", 403)
    if (
        site.access != "public"
        and site.controller != actor.name
        and admission_status(view, site.name, actor.name) != "admitted"
    ):
        advice = "Request entry first." if site.access == "requestable" else f"Only {site.controller} can admit anyone."
        raise TownRefusal("space_access_required", f"{actor.name} is not admitted to {site.name}. {advice}", 403)
