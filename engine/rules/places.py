"""Places, and the routes between them."""

from sqlalchemy import bindparam, select

from engine.change import Change, View
from engine.protocol.messages import TownRefusal
from engine.protocol.places import LaidOut, Plan
from engine.tables import inserting, places, routes
from workbench.database import Statement

_PLACE = Statement(select(places).where(places.c.name == bindparam("name")))
_NEIGHBOURS = Statement(select(routes.c.destination).where(routes.c.origin == bindparam("origin")))
_ADD_PLACE = inserting(places)
_ADD_ROUTE = inserting(routes)


def lay_out(change: Change, plan: Plan) -> None:
    if change.connection.scalar(select(places).limit(1)):
        raise TownRefusal("laid_out", "The town is already laid out. Give all its places in one plan.")
    names = list(dict.fromkeys([*(name for route in plan.routes for name in route), *plan.places]))
    hops = sorted({hop for start, end in plan.routes for hop in [(start, end), (end, start)]})
    _ADD_PLACE.for_each(change.connection, ({"name": name} for name in names))
    _ADD_ROUTE.for_each(change.connection, ({"origin": start, "destination": end} for start, end in hops))
    change.events.append(LaidOut(places=names, routes=plan.routes))


def check_exists(view: View, name: str) -> None:
    if not _PLACE.rows(view.connection, {"name": name}):
        raise TownRefusal("unknown_place", f"The town has no place named {name!r}. Check its spelling.", 404)


def neighbours(view: View, place: str) -> list[str]:
    return sorted(name for (name,) in _NEIGHBOURS.rows(view.connection, {"origin": place}))
