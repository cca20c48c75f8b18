"""A directory and two towns behind their real routes, in one process."""

import asyncio
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from types import SimpleNamespace

import httpx2
import pytest

from engine.clock import ControlledClock
from engine.federation.client import DirectoryClient
from engine.federation.directory import create_directory, enrol
from engine.federation.town import create_federated_town
from engine.protocol.messages import TownRefusal
from engine.protocol.plan import Plan
from engine.protocol.presence import Enter, Identify, Move
from engine.protocol.travel import (
    Arrive,
    ConfirmArrival,
    ConfirmDeparture,
    Depart,
    FindTravel,
    ListDestinations,
    StartTravel,
)
from engine.rules import actors, layout, presence
from gym import play
from resident.client import TownClient
from resident.credentials import Bearer
from resident.identity import Identity
from tests.gym.episodes import failing, staged
from workbench.database import Database
from workbench.errors import HostFailure

A, B, DIRECTORY = "http://a.invalid", "http://b.invalid", "http://directory.invalid"
TRAVEL = "0" * 32


class Network(httpx2.AsyncBaseTransport):
    def __init__(self):
        self.apps, self.down = {}, set()

    async def handle_async_request(self, request):
        if request.url.path in self.down:
            raise httpx2.ConnectError("It is down.")
        return await httpx2.ASGITransport(self.apps[f"http://{request.url.host}"]).handle_async_request(request)


@asynccontextmanager
async def federation():
    """Mara is at A's hub. C is enrolled, and has no town."""
    network, nodes = Network(), {}
    async with httpx2.AsyncClient(transport=network, base_url=DIRECTORY) as http:
        with ExitStack() as stack:

            def database(name):
                return stack.enter_context(closing(Database(f"{name}.db")))

            def operating(url):
                return network.apps[url].state.world.change()

            async def settled(name):
                identity = Identity()
                with operating(A) as change:
                    actors.admit(change, name, identity.public_key)
                client = await TownClient.signed(http, identity, address=A)
                await client.do(Enter(place="Hub"), "enter")
                return client

            network.apps[DIRECTORY] = create_directory(database("directory"), durable=False)
            for name, url in {"A": A, "B": B, "C": None}.items():
                node = Identity()
                nodes[name] = DirectoryClient(http, node.key)
                with operating(DIRECTORY) as change:
                    enrol(change, name, node.public_key, url or "")
                if url:
                    town = create_federated_town(database(name), ControlledClock(0), "Hub", nodes[name], durable=False)
                    network.apps[url] = town
                    with operating(url) as change:
                        layout.lay_out(change, Plan(name=name, routes=[["Hub", "Yard"]]))
            mara = await settled("Mara")
            yield SimpleNamespace(mara=mara, nodes=nodes, down=network.down, operating=operating, settled=settled)


def federated(test):
    async def run():
        async with federation() as made:
            await test(made)

    return lambda: asyncio.run(run())


@contextmanager
def refusal(code):
    with pytest.raises(TownRefusal) as raised:
        yield
    assert raised.value.code == code


async def depart(client, to, key="depart"):
    return await client.do(Depart(session=client.credential.session, to=to), key)


@federated
async def test_a_refused_departure_leaves_the_resident_where_it_was(world):
    mara = world.mara
    assert (await mara.ask(ListDestinations())).towns == ["B", "C"]
    for town in "A", "Atlantis":
        with refusal("unknown_town"):
            await depart(mara, town)
    with refusal("wrong_session"):
        await mara.do(Depart(session=99, to="B"), "depart")
    with world.operating(A) as change:
        person = TownClient(mara.http, Bearer(actors.register(change, "Tam")), A)
    with refusal("not_a_resident"):
        await person.do(Depart(session=(await person.do(Enter(place="Hub"), "enter")).session, to="B"), "depart")
    await mara.do(Move(to="Yard"), "move")
    with refusal("not_at_hub"):
        await depart(mara, "B")
    assert (await mara.ask(Identify())).place == "Yard"


@federated
async def test_a_ticket_brings_its_own_resident_to_its_own_town_once(world):
    mara, ivo = world.mara, await world.settled("Ivo")
    travel = (await depart(mara, "B")).travel
    with refusal("elsewhere"):
        await mara.do(Enter(place="Hub"), "again")
    with refusal("unknown_travel"):
        await mara.arrive(B, TRAVEL)
    for traveller, town in (ivo, B), (mara, A):
        with refusal("not_expected"):
            await traveller.arrive(town, travel)
    there = await mara.arrive(B, travel)
    with refusal("already_arrived"):
        await there.do(Arrive(travel=travel), "again")
    assert [(await client.ask(Identify())).place for client in (mara, there)] == [None, "Hub"]


@pytest.mark.parametrize("step", [StartTravel, ConfirmDeparture, FindTravel, ConfirmArrival])
def test_a_retry_finishes_a_journey_that_the_directory_broke_off(step):
    @federated
    async def travel(world):
        command = Depart(session=world.mara.credential.session, to="B")

        async def journey():
            return await world.mara.arrive(B, (await world.mara.do(command, "depart")).travel)

        world.down.add(step.path)
        with pytest.raises(HostFailure):
            await journey()
        world.down.clear()
        there = await journey()
        assert (await depart(there, "A")).url == A  # which the directory allows only to one who has arrived

    travel()


@federated
async def test_a_traveller_takes_no_name_that_is_the_operators_to_give(world):
    with world.operating(B) as change:
        actors.reserve(change, "Mara")  # as a plan does for a place's controller
    travel = (await depart(world.mara, "B")).travel
    with refusal("name_taken"):
        await world.mara.arrive(B, travel)
    with world.operating(B) as change:
        actors.admit(change, "Mara", world.mara.credential.identity.public_key)
    there = await world.mara.arrive(B, travel)
    with world.operating(A) as change:
        presence.shut_out(change, "Mara")
    back = (await depart(there, "A")).travel
    with refusal("name_taken"):
        await there.arrive(A, back)


@federated
async def test_the_directory_takes_each_step_in_order_from_its_own_town(world):
    a, b, c = world.nodes.values()
    start = StartTravel(travel=TRAVEL, traveller="Una", identity=Identity().public_key, destination="B")
    await a.send(start)
    for town, asked, code in [
        (c, FindTravel(travel=TRAVEL), "unknown_travel"),
        (c, start, "key_reused"),
        (b, ConfirmDeparture(travel=TRAVEL), "wrong_step"),
        (b, ConfirmArrival(travel=TRAVEL), "wrong_step"),
        (DirectoryClient(world.mara.http, Identity().key), FindTravel(travel=TRAVEL), "directory_failed"),
    ]:
        with refusal(code):
            await town.send(asked)
    await a.send(ConfirmDeparture(travel=TRAVEL))
    with refusal("wrong_step"):
        await a.send(ConfirmArrival(travel=TRAVEL))
    with refusal("elsewhere"):
        await a.send(start.model_copy(update={"travel": "1" * 32}))


def test_an_episodes_resident_may_control_a_place_in_another_town(bench):
    story = """
    const access = { Den: { mode: "private", controller: "Mara" } } as const;
    await gym.federation([
      { plan: { name: "A", places: ["Court"] }, hub: "Court" },
      { plan: { name: "B", places: ["Court", "Den"], capabilities: ["access"], access }, hub: "Court" },
    ]);
    const script = [{ choice: "act", action: "travel", input: { to: "B" } }];
    await gym.wake([await gym.resident("Mara", { at: "Court", script })]);
    gym.check("She is in B", String((await gym.travels()).towns.B.sessions) === "Mara");"""
    result = play(bench, staged(bench, story, ["travel"]))
    assert (result.problem, failing(result)) == (None, [])
