"""Starting a federation's nodes, and passing requests to them. Events are recorded before an answer is passed back."""

import asyncio
import socket
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE
from typing import Any

import httpx2
import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import func, select

from engine import tables
from engine.change import Change, View
from engine.clock import SystemClock
from engine.federation import directory
from engine.federation.tables import handoffs, set_up, travels
from engine.protocol.plan import Plan
from engine.protocol.proofs import public_text
from engine.protocol.travel import Departed, Landed
from engine.rules import actors, layout, presence
from engine.world import World
from gym.kernel.run import Run
from gym.towns import counts
from gym.towns.events import EVENTS, NodeStarted, RequestServed
from gym.towns.federation_node import News, Settings, TownSettings
from gym.towns.ports import over_loopback
from sandboxes.children import Child, python_command, temporary_folder
from workbench.base.json_values import encode
from workbench.database import Database
from workbench.errors import HostFailure

COMMAND = python_command("gym.towns.federation_node")
DIRECTORY = ""  # no town has this name
ANSWER_SECONDS = 120


@dataclass
class Node:
    """The directory or one town. Its port is reserved from the start, and refuses connections until the node runs."""

    folder: Path
    listener: socket.socket
    port: int
    key: Ed25519PrivateKey = field(default_factory=Ed25519PrivateKey.generate)
    world: World | None = None
    news_read: int = 0  # how many bytes of its news file have been read
    served: list[RequestServed] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


class Federation(httpx2.AsyncBaseTransport):
    """A directory and several towns, each in its own process. Call `open` first.

    `towns` gives each town's plan and hub. Residents begin in the first town.
    """

    def __init__(self, run: Run, towns: Mapping[str, tuple[Plan, str]], wake: Callable[[str], None]) -> None:
        self.run = run
        self.towns = towns
        self.nodes: dict[str, Node] = {}
        self.folder = run.scope.enter_context(temporary_folder("gym-federation-"))
        self._keys: dict[str, str] = {}  # the residents' public keys, by name
        self._wake = wake
        self._turn = asyncio.Lock()

    async def open(self) -> None:
        self._http = await self.run.scope.enter_async_context(over_loopback(""))
        for number, name in enumerate([DIRECTORY, *self.towns]):
            listener = self.run.scope.enter_context(socket.socket())
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            listener.bind(("127.0.0.1", 0))
            self.nodes[name] = Node(self.folder / str(number), listener, listener.getsockname()[1])
        with self._create_world(DIRECTORY).change() as change:
            for name in self.towns:
                directory.enrol(change, name, public_text(self.nodes[name].key), self.nodes[name].url)
        self._spawn(DIRECTORY, None)

    async def start(self, name: str) -> None:
        plan, hub = self.towns[name]
        world = self._create_world(name)
        with world.change() as change:
            layout.lay_out(change, plan)
        self._admit_controllers(name, self._keys)
        self.run.scope.callback(self._emit_closed, world)
        key = self.nodes[name].key.private_bytes_raw()
        clock = str(self.folder / "clock")
        self._spawn(name, TownSettings(hub, key, self.nodes[DIRECTORY].url, clock))

    def admit_key(self, name: str, public_key: str, place: str) -> None:
        assert self._first.world
        with self._first.world.change() as change:
            actors.admit(change, name, public_key)
            presence.check_may_arrive(change, actors.named(change, name), place)
        self._keys[name] = public_key
        for town in list(self.towns)[1:]:
            self._admit_controllers(town, {name: public_key})

    def _admit_controllers(self, town: str, keys: Mapping[str, str]) -> None:
        """Admit the residents who control a place there. A town refuses their names to any traveller not admitted."""
        controllers = {control.controller for control in self.towns[town][0].access.values()}
        world = self.nodes[town].world
        names = sorted(controllers & keys.keys())
        if world and names:
            with world.change() as change:
                for name in names:
                    actors.admit(change, name, keys[name])

    def client_for(self, transport: str) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(transport=self, base_url=self._first.url, trust_env=False)

    async def address(self) -> None:
        """There is no URL: a host's requests pass through the run, so that all nodes' records have one order."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        port = request.url.port or self._first.port
        node = next((self.nodes[name] for name in self.towns if self.nodes[name].port == port), None)
        if not node or not node.world:
            return httpx2.Response(502)
        url = httpx2.URL(node.url).copy_with(raw_path=request.url.raw_path)
        onward = httpx2.Request(request.method, url, headers=request.headers, content=await request.aread())
        async with self._turn:
            try:
                (self.folder / "clock").write_text(str(self.run.clock()))
                async with asyncio.timeout(ANSWER_SECONDS):
                    response = await self._http.send(onward)
                self._take_news(self.nodes[DIRECTORY])
                self._take_news(node)
            except (httpx2.HTTPError, OSError) as error:
                cause = f"A node of the federation did not answer ({type(error).__name__})."
                raise HostFailure("node_failed", f"{cause} See what it printed, and play the run again.") from error
        return httpx2.Response(response.status_code, headers=response.headers, content=response.content)

    def counts(self) -> dict[str, Any]:
        """Counted from each node's own database, and from the requests that it answered."""
        towns = {name: self._town_counts(self.nodes[name]) for name in self.towns}
        listed = self.nodes[DIRECTORY]
        assert listed.world
        with listed.world.view() as view:
            rows = view.connection.execute(select(travels).order_by(travels.c.id)).mappings().all()
        shown = [{key: row[key] for key in ("travel", "traveller", "source", "destination", "status")} for row in rows]
        where = {row["traveller"]: row["destination"] for row in rows if row["status"] == "arrived"}
        where |= {row["traveller"]: None for row in rows if row["status"] == "departed"}
        return {"directory": {"travels": shown, "whereabouts": where, **_traffic(listed)}, "towns": towns}

    def _town_counts(self, node: Node) -> dict[str, Any] | None:
        if not node.world:
            return None
        with node.world.view() as view:
            connection, events = view.connection, tables.events.c
            handed = select(handoffs.c.travel, handoffs.c.status).order_by(handoffs.c.id)
            return {
                "sessions": counts.present(view),
                "handoffs": [dict(row) for row in connection.execute(handed).mappings()],
                "departures": connection.scalar(select(func.count()).where(events.tag == Departed.tag)),
                "arrivals": connection.scalar(select(func.count()).where(events.tag == Landed.tag)),
                "off_clock_rows": counts.off_clock(self.run, _stamps(view)),
                **_traffic(node),
            }

    @property
    def _first(self) -> Node:
        return self.nodes[next(iter(self.towns))]

    def _create_world(self, name: str) -> World:
        """Make a node's database, and open it as its operator."""
        node = self.nodes[name]
        database = self.run.scope.enter_context(closing(Database(node.folder / "node.db")))
        set_up(database)
        clock = SystemClock() if name == DIRECTORY else self.run.clock
        node.world = World(database, clock, observer=self._observe, durable=False)
        return node.world

    def _observe(self, change: Change) -> None:
        for event in change.events:
            self.run.emit(event)

    def _spawn(self, name: str, town: TownSettings | None) -> None:
        node = self.nodes[name]
        (node.folder / "news").touch()
        settings = Settings(str(node.folder / "node.db"), str(node.folder / "news"), node.listener.fileno(), town)
        with node.listener:  # close our copy, so that a request to a dead node is refused and does not hang
            node.listener.listen()
            # It is killed at the end: its database is about to be removed, so it has nothing to close.
            child = self.run.scope.enter_context(Child(COMMAND, stdin=PIPE, pass_fds=[settings.listener]))
        child.write_line(encode(settings))
        self.run.emit(NodeStarted(town=name or None))

    def _take_news(self, node: Node) -> None:
        with (node.folder / "news").open("rb") as file:
            file.seek(node.news_read)
            text = file.read()
        node.news_read += len(text)
        for news in msgspec.json.Decoder(News).decode_lines(text):
            if news.recipient:
                self._wake(news.recipient)
                continue
            event = EVENTS[news.tag].model_validate_json(news.event)
            self.run.emit(event)
            if isinstance(event, RequestServed):
                node.served.append(event)

    def _emit_closed(self, world: World) -> None:
        with world.view() as view:
            self.run.emit(counts.closed(self.run, view, _stamps(view)))


def _stamps(view: View) -> list[int]:
    return [*tables.stamps(view.connection), *view.connection.scalars(select(handoffs.c.at))]


def _traffic(node: Node) -> dict[str, Any]:
    accepted = [one for one in node.served if one.method == "POST" and one.status < 400]
    return {
        "signed": dict(Counter(one.path for one in accepted if one.credential == "signature")),
        "unsigned": sum(one.credential != "signature" for one in accepted),
        "server_errors": sum(one.status >= 500 for one in node.served),
    }
