"""Building the town from its plan, and reading its name and capabilities.

A later plan may add to the town, but nothing that has been laid out changes.
"""

from typing import Any

from sqlalchemy import Table

from engine import tables
from engine.change import Change, View
from engine.protocol.messages import TownRefusal
from engine.protocol.plan import LaidOut, Plan
from engine.rules import actors, places
from engine.statements import inserting, selecting, updating

_TOWN = selecting(tables.town, "name plan")
_KEEP_PLAN = updating(tables.town, "name plan", by="")
_CAPABILITIES = selecting(tables.capabilities, "name")
_OFFERED = selecting(tables.capabilities, "name", by="name")

Fact = tuple[Table, tuple[tuple[str, Any], ...]]


def lay_out(change: Change, plan: Plan) -> None:
    """Add what is new in the plan. Raises TownRefusal if the plan changes or drops a part of the town."""
    _, stored = change.first(_TOWN)
    earlier = _facts(Plan.model_validate_json(stored)) if stored else {}
    facts = _facts(plan)
    known_recipes = {dict(row)["name"] for table, row in earlier if table is tables.recipes}
    added = [fact for fact in facts if fact not in earlier]
    changed = [fact for fact in earlier if fact not in facts]
    changed += [(table, row) for table, row in added if table is tables.recipes and dict(row)["name"] in known_recipes]
    if changed:
        table, row = changed[0]
        what = ", ".join(str(value) for _, value in row if value is not None)
        advice = "A plan can only add to a town: put that back as it was, or start a new database."
        raise TownRefusal("laid_out", f"The plan changes or drops one of the town's {table.name} ({what}). {advice}")
    for control in plan.access.values():
        actors.reserve(change, control.controller)
    for table, row in added:
        values = dict(row)
        if table is tables.places:
            places.check_free(change, values["name"])
        elif table is tables.pools:
            values |= {"amount": values["capacity"], "supplied": values["capacity"], "since": change.now_ms}
        change.write(inserting(table), **values)
    change.write(_KEEP_PLAN, name=plan.name, plan=plan.model_dump_json(include=set(Plan.model_fields)))
    if added:
        change.events.append(LaidOut(places=plan.place_names(), routes=plan.routes))


def _facts(plan: Plan) -> dict[Fact, None]:
    """The plan's rows, in an order in which they can be inserted."""
    rows: list[tuple[Table, dict[str, Any]]] = [(tables.capabilities, {"name": name}) for name in plan.capabilities]
    for name in plan.place_names():
        control = plan.access.get(name)
        place = {"name": name, "parent": None, "expires": None, "access": "public", "controller": None}
        if control:
            place.update(access=control.mode, controller=control.controller)
        rows.append((tables.places, place))
    for route in plan.routes:
        rows += [(tables.routes, {"origin": start, "destination": end}) for start, end in (route, route[::-1])]
    for name, needs in plan.recipes.items():
        rows += [(tables.recipes, {"name": name, "material": one, "amount": needs[one]}) for one in needs]
    rows += [(tables.pools, pool.model_dump()) for pool in plan.pools]
    rows += [(tables.stoops, stoop.model_dump()) for stoop in plan.stoops]
    return dict.fromkeys((table, tuple(row.items())) for table, row in rows)


def name_of(view: View) -> str:
    return str(view.first(_TOWN)[0])


def capabilities(view: View) -> list[str]:
    return sorted(["places", "sessions", "speech", *(name for (name,) in view.rows(_CAPABILITIES))])


def check_offered(view: View, capability: str | None) -> None:
    if capability and not view.rows(_OFFERED, name=capability):
        raise TownRefusal("not_offered", f"This town has no {capability}. GET /town lists its capabilities.", 404)
