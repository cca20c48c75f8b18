"""Making consumes the pools of a place. They refill in whole periods, which are counted when a pool is read."""

from typing import NamedTuple

from engine import tables
from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.making import Made, Make, Pool, ViewWorkshop, Workshop
from engine.protocol.messages import TownRefusal
from engine.protocol.objects import Object
from engine.rules import objects
from engine.rules.presence import session_of
from engine.statements import inserting, selecting, updating

_POOLS = selecting(tables.pools, "material amount capacity refill every_s supplied since", by="place")
_DRAW = updating(tables.pools, "amount supplied since at", by="place material")
_RECIPES = selecting(tables.recipes, "name material amount")
_NEEDS = selecting(tables.recipes, "material amount", by="name")
_CREATE = inserting(tables.objects, returning_id=True)


class _Stock(NamedTuple):
    pool: Pool
    supplied: int
    since: int


def _stocks(view: View, place: str) -> dict[str, _Stock]:
    stocks = {}
    for material, amount, capacity, refill, every_s, supplied, since in view.rows(_POOLS, place=place):
        periods = max(0, view.now_ms - since) // (every_s * 1000)
        gained = min(capacity - amount, periods * refill)
        pool = Pool(material=material, amount=amount + gained, capacity=capacity, refill=refill, every_s=every_s)
        stocks[material] = _Stock(pool, supplied + gained, since + periods * every_s * 1000)
    return stocks


def view_workshop(view: View, actor: Actor, query: ViewWorkshop) -> Workshop:
    recipes: dict[str, dict[str, int]] = {}
    for name, material, amount in view.rows(_RECIPES):
        recipes.setdefault(name, {})[material] = amount
    stocks = _stocks(view, session_of(view, actor).place)
    return Workshop(pools=[stock.pool for stock in stocks.values()], recipes=recipes)


def make(change: Change, actor: Actor, command: Make) -> Object:
    place = session_of(change, actor).place
    recipe = command.recipe
    needs = dict(change.rows(_NEEDS, name=recipe))
    if not needs:
        raise TownRefusal("unknown_recipe", f"No recipe is named {recipe!r}. GET /making lists them.", 404)
    stocks = _stocks(change, place)
    for material, needed in needs.items():
        there = stocks[material].pool.amount if material in stocks else 0
        if there < needed:
            cause = f"{recipe} needs {needed} {material}, and {place} has {there}."
            raise TownRefusal("not_enough_material", f"{cause} Wait for a refill, or try another place.")
        _, supplied, since = stocks[material]
        change.write(_DRAW, place=place, material=material, amount=there - needed, supplied=supplied, since=since)
    origin = {"name": command.name or recipe, "recipe": recipe, "maker": actor.name, "made_at": change.now_ms}
    number = change.write(_CREATE, **origin, custodian=actor.name, place=None, stoop=None, revision=1)
    made = objects.find(change, number)
    change.events.append(Made(object=made, place=place, used=needs))
    return made


RULES: Rules = {ViewWorkshop: view_workshop, Make: make}
