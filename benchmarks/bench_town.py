"""A signed request through the real client and routes, compared with the least that such a request can cost."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing
from itertools import count, cycle
from typing import Any

import httpx2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from fastapi import FastAPI, Request, Response
from figures import Figure

from engine import tables
from engine.app import create_app
from engine.clock import SystemClock
from engine.protocol.plan import Plan
from engine.protocol.presence import Enter, Look, Move
from engine.protocol.speech import Speak
from engine.rules import actors, layout
from resident.client import TownClient
from resident.identity import Identity
from workbench.database import Database

EACH, WARM_UP, ROUNDS = 50, 20, 120
TEXT = "Is anyone here? I have a clay cup to spare."
Step = Callable[[], Awaitable[object]]

# A history, loaded in bulk. Every event has a receipt, and half have speech that nobody at its place has read yet.
NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < :count)"
HISTORY = [
    f"{NUMBERS} INSERT INTO events (tag, body, at) SELECT tag, body, at FROM n, events WHERE id = :event",
    f"""{NUMBERS} INSERT INTO receipts (actor, key, request_digest, body, at)
        SELECT i % :residents + 1, 'key-' || i || '-old', request_digest, body, at FROM n, receipts WHERE id = 1""",
    f"""{NUMBERS} INSERT INTO speech (speaker, place, text, at)
        SELECT actor, place, :text, at FROM n CROSS JOIN sessions ON actor = i % :residents + 1 WHERE i % 2""",
    """INSERT INTO inbox (recipient, kind, message, at) SELECT actor, 'speech', speech.id, speech.at
        FROM speech CROSS JOIN sessions ON sessions.place = speech.place WHERE actor != speaker""",
]


def in_process(app: FastAPI) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://town.invalid", trust_env=False)


def driver_of(connection: Any) -> Any:
    return connection.connection.driver_connection


def floor(driver: Any, durable: bool) -> Step:
    """A bare FastAPI route with one Ed25519 signature, its verification and one SQLite commit."""
    app, key = FastAPI(), Ed25519PrivateKey.generate()
    public, http, body = key.public_key(), in_process(app), TEXT.encode()
    driver.execute("PRAGMA journal_mode=WAL")
    driver.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
    tables.tune(driver)
    driver.execute("CREATE TABLE said (body)")

    @app.post("/")
    async def route(request: Request) -> Response:
        content = await request.body()
        public.verify(bytes.fromhex(request.headers["signature"]), content)
        driver.execute("INSERT INTO said VALUES (?)", [content])  # it commits by itself
        return Response(b"{}", media_type="application/json")

    async def step() -> object:
        response = await http.post("/", content=body, headers={"signature": key.sign(body).hex()})
        return response.raise_for_status().json()

    return step


async def town(database: Database, residents: int, places: int, events: int, durable: bool) -> dict[str, Step]:
    """The places form a ring. The residents take turns, and each move goes one place on."""
    app = create_app(database, SystemClock(), durable=durable)
    names, identities = [f"Place {number}" for number in range(places)], [Identity() for _ in range(residents)]
    with app.state.world.change() as change:
        layout.lay_out(change, Plan(routes=[[names[number - 1], name] for number, name in enumerate(names)]))
        for number, identity in enumerate(identities):
            actors.admit(change, f"Resident {number}", identity.public_key)
    http, keys = in_process(app), (f"key-{number}" for number in count())
    clients = [await TownClient.signed(http, identity) for identity in identities]
    for number, client in enumerate(clients):
        await client.do(Enter(place=names[number % places]), next(keys))
    await clients[0].do(Speak(text=TEXT), next(keys))
    if events:
        with database.write(durable=False) as connection:
            driver = driver_of(connection)
            [(event,)] = driver.execute("SELECT max(id) FROM events")
            for statement in HISTORY:
                driver.execute(statement, {"count": events, "residents": residents, "event": event, "text": TEXT})
        driver.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    turns, moves = cycle(clients), count()

    def move() -> Awaitable[object]:
        lap, number = divmod(next(moves), residents)
        return clients[number].do(Move(to=names[(number + lap + 1) % places]), next(keys))

    return {
        "speech": lambda: next(turns).do(Speak(text=TEXT), next(keys)),
        "move": move,
        "scene": lambda: next(turns).ask(Look()),
    }


async def mean_in_turn(*steps: Step, rounds: int = ROUNDS) -> list[float]:
    """Seconds a request, from alternating rounds. It is the mean, because a median would hide WAL checkpoints."""
    totals = [0.0 for _ in steps]
    for turn in range(-WARM_UP, rounds):
        for number, step in enumerate(steps):
            start = time.perf_counter()
            for _ in range(EACH):
                await step()
            if turn >= 0:  # earlier rounds warm up
                totals[number] += time.perf_counter() - start
    return [total / rounds / EACH for total in totals]


def measure() -> Iterator[Figure]:
    for number, (label, residents, places, events, durable) in enumerate(
        [
            ("6 residents, 3 places", 6, 3, 0, False),
            ("1,000 residents, 100 places, a million events", 1000, 100, 1_000_000, False),
            ("6 residents, commits synced to disk", 6, 3, 0, True),
        ]
    ):
        with (
            asyncio.Runner() as runner,
            closing(Database(f"town-{number}.db")) as database,
            closing(Database(f"floor-{number}.db")) as bare,
            bare.read() as connection,
        ):
            steps = runner.run(town(database, residents, places, events, durable))
            *ours, theirs = runner.run(mean_in_turn(*steps.values(), floor(driver_of(connection), durable)))
        for name, seconds in zip(steps, ours, strict=True):
            yield Figure(f"Signed {name}: {label}", seconds, "a bare signed route", theirs, within=2.5)
