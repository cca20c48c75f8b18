"""A town in a federation. Each step of a journey can be repeated, so a retry finishes what a crash left undone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from fastapi import FastAPI

from engine import tables
from engine.app import RemoteHandler, create_app
from engine.change import Change, Rules, View
from engine.clock import Clock
from engine.delivery import Actor
from engine.federation.client import DirectoryClient
from engine.federation.tables import handoffs, set_up
from engine.protocol import proofs
from engine.protocol import travel as protocol
from engine.protocol.messages import Request, TownRefusal, validated
from engine.protocol.presence import Enter, Leave, Session
from engine.protocol.travel import Arrive, Depart, Destinations, Ticket, Travel
from engine.rules import RULES, actors, layout, presence
from engine.statements import inserting, selecting
from engine.verification import Verifier
from engine.world import World
from workbench.base.json_values import canonical, decode, digest
from workbench.database import Database, put

_HANDOFF = selecting(handoffs, "status", by="travel")
_STATUSES = selecting(handoffs, "status", by="actor")
_ADD_HANDOFF = inserting(handoffs)
_KEY_HOLDER = selecting(tables.actors, "name", by="public_key")


def create_federated_town(
    database: Database, clock: Clock, hub: str, directory: DirectoryClient, **options: Any
) -> FastAPI:
    """Make a town's app with the routes for travel. Journeys begin and end at the place `hub`.

    The town's name must be the one under which the directory has its key.
    """
    set_up(database)
    with database.write(durable=False) as connection:
        put(connection, tables.capabilities, name="travel")
    station = _Station(hub, directory)
    rules: Rules = {
        **RULES,
        Enter: _enter,
        Depart: station.depart,
        Arrive: station.arrive,
        protocol.ListDestinations: station.list,
    }
    remote_handlers: dict[type[Request[Any]], RemoteHandler] = {
        Depart: station.handle_depart,
        Arrive: station.handle_arrive,
        protocol.ListDestinations: station.handle_list,
    }
    return create_app(database, clock, rules=rules, remote_handlers=remote_handlers, **options)


def _enter(change: Change, actor: Actor, command: Enter) -> Session:
    statuses = [status for (status,) in change.rows(_STATUSES, actor=actor.name)]
    if statuses and statuses[-1] == "traveling":
        raise TownRefusal("elsewhere", f"{actor.name} has left for another town. Travel back to come in.")
    return presence.enter(change, actor, command)


def _travel_id(view: View, command: Depart) -> str:
    return digest(canonical([layout.name_of(view), command.session, command.to]))[:32]


@dataclass
class _Station:
    """The rules of travel, each with a `handle_` method that first asks the directory.

    The handler stores the answer here for the rule. This is safe because nothing is awaited between the two.
    """

    hub: str
    directory: DirectoryClient
    _travel: Travel = field(init=False)
    _nodes: protocol.Nodes = field(init=False)

    async def handle_list(
        self, world: World, verifier: Verifier, message: proofs.Message, proceed: Callable[[], str]
    ) -> str:
        verifier.caller(message)
        self._nodes = await self.directory.send(protocol.ListNodes())
        return proceed()

    def list(self, view: View, actor: Actor, query: protocol.ListDestinations) -> Destinations:
        own = layout.name_of(view)
        return Destinations(hub=self.hub, towns=[node.name for node in self._nodes.items if node.name != own])

    async def handle_depart(
        self, world: World, verifier: Verifier, message: proofs.Message, proceed: Callable[[], str]
    ) -> str:
        caller = verifier.caller(message)
        command = validated(Depart.model_validate_json, message.body)
        try:
            if not caller.certificate:
                raise TownRefusal(
                    "not_a_resident", "A token is valid in one town only. Travel needs a resident's key.", 403
                )
            with world.view() as view:
                travel = _travel_id(view, command)
                is_new = not view.rows(_HANDOFF, travel=travel)
                if is_new:
                    self._check_may_depart(view, caller.actor, command)
            if is_new:
                who = {"traveller": caller.actor.name, "identity": caller.certificate.identity}
                self._travel = await self.directory.send(
                    protocol.StartTravel(travel=travel, destination=command.to, **who)
                )
        except TownRefusal:
            world.spend_proof(caller)
            raise
        receipt = proceed()
        await self.directory.send(protocol.ConfirmDeparture(travel=decode(receipt.encode())["result"]["travel"]))
        return receipt

    def _check_may_depart(self, view: View, actor: Actor, command: Depart) -> None:
        session = presence.session_of(view, actor)
        if session.session != command.session:
            raise TownRefusal("wrong_session", f"{actor.name}'s session is {session.session}. Name that one.", 403)
        if session.place != self.hub:
            raise TownRefusal("not_at_hub", f"Journeys begin at {self.hub}. Go there first.")

    def depart(self, change: Change, actor: Actor, command: Depart) -> Ticket:
        self._check_may_depart(change, actor, command)
        change.events.append(protocol.Departed(actor=actor.name, place=self.hub, to=command.to))
        presence.leave(change, actor, Leave(session=command.session))
        change.write(_ADD_HANDOFF, travel=self._travel.travel, actor=actor.name, status="traveling")
        return Ticket(travel=self._travel.travel, to=command.to, url=self._travel.url)

    async def handle_arrive(
        self, world: World, verifier: Verifier, message: proofs.Message, proceed: Callable[[], str]
    ) -> str:
        certificate = verifier.certificate(message.headers.get(proofs.CERTIFICATE_HEADER, ""))
        proofs.verify(message, certificate.runtime)
        command = validated(Arrive.model_validate_json, message.body)
        travel = self._travel = await self.directory.send(protocol.FindTravel(travel=command.travel))
        with world.change() as change:
            expected = certificate.identity, layout.name_of(change)
            if (travel.identity, travel.destination) != expected or travel.status == "started":
                raise TownRefusal("not_expected", "That journey does not bring this resident here. Depart first.", 403)
            if not change.rows(_KEY_HOLDER, public_key=travel.identity):
                if not actors.reserve(change, travel.traveller):  # only the operator can give out a reserved name
                    cause = f"The town already has an actor named {travel.traveller!r}."
                    raise TownRefusal("name_taken", f"{cause} Ask its operator to admit this resident's key.")
                actors.admit(change, travel.traveller, travel.identity)
        receipt = proceed()
        await self.directory.send(protocol.ConfirmArrival(travel=command.travel))
        return receipt

    def arrive(self, change: Change, actor: Actor, command: Arrive) -> Session:
        if change.rows(_HANDOFF, travel=command.travel):
            raise TownRefusal("already_arrived", "That journey is over. Retry under the key that ended it.")
        change.write(_ADD_HANDOFF, travel=command.travel, actor=actor.name, status="arrived")
        change.events.append(
            protocol.Landed(actor=actor.name, town=self._travel.destination, source=self._travel.source)
        )
        return presence.enter(change, actor, Enter(place=self.hub))
