"""What a mind may choose to read before it decides. The sources that it has depend on the town's capabilities."""

import ast
import math
import operator
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from typing import Any, NamedTuple

from engine.protocol.access import ListAdmissions
from engine.protocol.exchanges import ListExchanges
from engine.protocol.making import ViewWorkshop
from engine.protocol.messages import PAGE, Query, TownRefusal
from engine.protocol.objects import ListCarried, ListLying
from engine.protocol.places import ListPlaces, Place
from engine.protocol.presence import Look
from engine.protocol.stoops import ViewStoops
from engine.protocol.travel import ListDestinations
from resident.client import TownClient
from resident.hearth.folder import Hearth, gift_names, gift_text
from resident.hearth.state import Resolved
from workbench.base.instants import instant_text
from workbench.base.json_values import encode

MAX_MEMORIES = 10
MAX_PLACES = 10_000
Reader = Callable[[TownClient, Hearth, str], Awaitable[Any]]
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


class Source(NamedTuple):
    needs: str | None  # "town", "hearth", or a capability of the town
    description: str
    read: Reader


async def _recall(client: TownClient, hearth: Hearth, query: str) -> Any:
    words = query.casefold().split()
    found: deque[Any] = deque(maxlen=MAX_MEMORIES)
    for entry in hearth.entries():
        if isinstance(entry, Resolved):
            for memory in [*entry.heard, *entry.letters, {"at": instant_text(entry.now_ms), **entry.decision}]:
                text = encode(list(memory.values())).decode().casefold()
                if all(word in text for word in words):
                    found.append(memory)
    return list(found)


async def _measure(client: TownClient, hearth: Hearth, query: str) -> Any:
    value = calculate(query)
    return {"error": "Give a sum of numbers, with + - * / // % ** and brackets."} if value is None else {"value": value}


async def _gifts(client: TownClient, hearth: Hearth, query: str) -> Any:
    names = gift_names(hearth.folder)
    return {"name": query, "text": gift_text(hearth.folder, query)} if query in names else names[:PAGE]


async def town_map(client: TownClient) -> dict[str, Place]:
    places: dict[str, Place] = {}
    after, more = 0, True
    while more and len(places) < MAX_PLACES:
        page = await client.ask(ListPlaces(after=after))
        places |= {place.name: place for place in page.items}
        after, more = page.through, page.more
    return places


async def _places(client: TownClient, hearth: Hearth, query: str) -> Any:
    places = await town_map(client)
    return [place.model_dump() for name, place in places.items() if query.casefold() in name.casefold()][:PAGE]


async def _travel(client: TownClient, hearth: Hearth, query: str) -> Any:
    places = await town_map(client)
    here = (await client.ask(Look())).place
    first_hops: dict[str, tuple[str | None, int]] = {here: (None, 0)}
    reached = [here]
    for place in reached:
        if place not in places:
            continue
        first, hops = first_hops[place]
        for onward in places[place].routes:
            if onward not in first_hops:
                first_hops[onward] = first or onward, hops + 1
                reached.append(onward)
    ways = [{"to": name, "first": first_hops[name][0], "hops": first_hops[name][1]} for name in reached[1:]]
    return [way for way in ways if query.casefold() in str(way["to"]).casefold()][:PAGE]


async def _objects(client: TownClient, hearth: Hearth, query: str) -> Any:
    asked: list[ListCarried | ListLying] = [ListCarried(), ListLying()]
    if query in (await client.ask(Look())).present:
        asked.append(ListCarried(by=query))
    return [item.model_dump() for one in asked for item in (await client.ask(one)).items]


def _asking(kind: type[Query[Any]]) -> Reader:
    async def read(client: TownClient, hearth: Hearth, query: str) -> Any:
        return (await client.ask(kind())).model_dump(exclude={"through"})

    return read


SOURCES = {
    "recall": Source(None, "Your latest memories that hold every word of the query.", _recall),
    "measure": Source(None, "The value of a sum, such as (12 - 2) / 4.", _measure),
    "gifts": Source("hearth", "The names of your gifts, or the text of the one that the query names.", _gifts),
    "places": Source("town", "The town's places whose names hold the query, and who may enter.", _places),
    "travel": Source("town", "The first hop, and the distance, to each place whose name holds the query.", _travel),
    "towns": Source(
        "travel", "The towns that you can travel to, and the place to set out from.", _asking(ListDestinations)
    ),
    "objects": Source("objects", "What you carry, what lies here, and what the person in the query carries.", _objects),
    "making": Source("making", "The materials here, and the town's recipes.", _asking(ViewWorkshop)),
    "exchanges": Source("exchanges", "The open offers that you have a part in.", _asking(ListExchanges)),
    "access": Source("access", "Your requests to enter places, and those made to you.", _asking(ListAdmissions)),
    "stoops": Source("stoops", "The stoops here, and what is on them.", _asking(ViewStoops)),
}


def sources_for(offered: Collection[str], at_home: bool) -> dict[str, str]:
    have = {None, "hearth"} if at_home else {None, "town", *offered}
    return {name: source.description for name, source in SOURCES.items() if source.needs in have}


async def read_source(client: TownClient, hearth: Hearth, source: str, query: str) -> Any:
    try:
        return await SOURCES[source].read(client, hearth, query)
    except TownRefusal as refusal:
        return {"error": refusal.message}


def calculate(text: str) -> float | None:
    """The value of an arithmetic expression. It is None for any other text, and for a value that is not finite."""
    try:
        value = _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError, KeyError, RecursionError, MemoryError):
        return None
    return value if math.isfinite(value) else None


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return float(number)
        case ast.UnaryOp():
            return _OPERATORS[type(node.op)](_value(node.operand))
        case ast.BinOp():
            return _OPERATORS[type(node.op)](_value(node.left), _value(node.right))
    raise ValueError
