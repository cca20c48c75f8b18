"""The directory of a federation. It is built like a town whose actors are towns, so it verifies them as residents."""

from typing import Any

from fastapi import FastAPI

from engine.app import create_app
from engine.change import Change, Rules, View
from engine.clock import SystemClock
from engine.delivery import Actor
from engine.federation.tables import nodes, set_up, travels
from engine.protocol import travel as protocol
from engine.protocol.messages import TownRefusal
from engine.protocol.travel import Travel
from engine.rules import actors
from engine.statements import inserting, selecting, updating
from workbench.database import Database

_FIELDS = "travel traveller identity source destination status"
_TRAVEL = selecting(travels, _FIELDS, by="travel")
_TRAVELS_OF = selecting(travels, _FIELDS, by="identity")
_START = inserting(travels)
_ADVANCE = updating(travels, "status at", by="travel")
_NODES = selecting(nodes, "name url")
_URL = selecting(nodes, "url", by="name")
_ENROL = inserting(nodes)


def create_directory(database: Database, **options: Any) -> FastAPI:
    """Make the directory's app, on the real clock. `options` are those of `create_app`."""
    set_up(database)
    return create_app(database, SystemClock(), rules=_RULES, **options)


def enrol(change: Change, name: str, public_key: str, url: str) -> None:
    """Add a town to the federation. Only the operator does this."""
    actors.admit(change, name, public_key)
    change.write(_ENROL, name=name, url=url)


def _list(view: View, town: Actor, query: protocol.ListNodes) -> protocol.Nodes:
    return protocol.Nodes(items=[protocol.Node(name=name, url=url) for name, url in view.rows(_NODES)])


def _travel(view: View, row: Any) -> Travel:
    found = dict(zip(_FIELDS.split(), row, strict=True))
    return Travel(**found, url=view.first(_URL, name=found["destination"])[0])


def _find(
    view: View, town: Actor, asked: protocol.FindTravel | protocol.ConfirmDeparture | protocol.ConfirmArrival
) -> Travel:
    if row := view.first(_TRAVEL, travel=asked.travel):
        travel = _travel(view, row)
        if town.name in (travel.source, travel.destination):
            return travel
    raise TownRefusal("unknown_travel", f"{town.name} has no part in such a journey. Check the travel ID.", 404)


def _start(change: Change, town: Actor, command: protocol.StartTravel) -> Travel:
    if command.destination == town.name or not change.rows(_URL, name=command.destination):
        raise TownRefusal(
            "unknown_town", f"No other town is named {command.destination!r}. GET /travel lists them.", 404
        )
    earlier = [_travel(change, row) for row in change.rows(_TRAVELS_OF, identity=command.identity)]
    made = [travel for travel in earlier if travel.status != "started"]
    if made and (made[-1].status, made[-1].destination) != ("arrived", town.name):
        raise TownRefusal("elsewhere", f"The directory does not have {command.traveller} in {town.name}. Arrive first.")
    if change.rows(_TRAVEL, travel=command.travel):
        raise TownRefusal("key_reused", "That travel ID is taken. Retry under the key that began it.")
    change.write(_START, **command.model_dump(), source=town.name, status="started")
    return _find(change, town, protocol.FindTravel(travel=command.travel))


def _confirm(change: Change, town: Actor, command: protocol.ConfirmDeparture | protocol.ConfirmArrival) -> Travel:
    found = _find(change, town, command)
    if isinstance(command, protocol.ConfirmDeparture):
        allowed = town.name == found.source and found.status == "started"
        status = "departed"
    else:
        allowed = town.name == found.destination and found.status == "departed"
        status = "arrived"
    if not allowed:
        raise TownRefusal("wrong_step", f"The journey has {found.status}, and {town.name} cannot take this step.")
    change.write(_ADVANCE, travel=command.travel, status=status)
    return _find(change, town, command)


_RULES: Rules = {
    protocol.ListNodes: _list,
    protocol.FindTravel: _find,
    protocol.StartTravel: _start,
    protocol.ConfirmDeparture: _confirm,
    protocol.ConfirmArrival: _confirm,
}
