"""One town for the length of a run. Its database is private, so it is kept in a temporary folder."""

from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import httpx2

from engine import tables
from engine.app import create_app
from engine.change import Change
from engine.delivery import Delivery
from engine.protocol.plan import Plan
from engine.protocol.presence import Enter
from engine.rules import actors, layout, presence
from engine.world import World
from gym.faults.crashes import interrupt_if_asked
from gym.faults.links import Links, Traffic
from gym.kernel.run import Run
from gym.towns import counts
from gym.towns.events import RouterStarted, RouterStartFailed, RouterStopFailed
from gym.towns.ports import in_process, over_loopback, witnessed
from resident.client import TownClient
from resident.credentials import Bearer
from sandboxes.children import temporary_folder
from workbench.database import Database
from workbench.errors import HostFailure

Transport = Literal["inprocess", "loopback"]


class Town:
    """A run's town. Enter it as an async context manager. With an `image`, it continues from that saved database."""

    def __init__(self, run: Run, plan: Plan, transport: Transport, image: bytes | None = None) -> None:
        self.run = run
        self.plan = plan
        self.arrival_watchers: list[Callable[[Delivery], None]] = []
        self.messages_arrived: Counter[str] = Counter()
        self.traffic = Traffic(run, self._hand_over)
        self.links = Links(self.traffic, self._check_known)
        self._transport = transport
        self._image = image
        self._scope = AsyncExitStack()
        self._address: str | None = None

    async def __aenter__(self) -> "Town":
        try:
            self.folder = self._scope.enter_context(temporary_folder("gym-town-"))
            if self._image:
                (self.folder / "town.db").write_bytes(self._image)
            database = self._scope.enter_context(closing(Database(self.folder / "town.db")))
            self.app = create_app(
                database,
                self.run.clock,
                self.traffic.lets_through,
                observer=self._observe,
                durable=False,
                before_commit=interrupt_if_asked,
            )
            self.world: World = self.app.state.world
            if self._transport == "loopback":
                http = over_loopback(await self.address())
            else:
                http = in_process(self.app, self.run.emit)
            self.http: httpx2.AsyncClient = await self._scope.enter_async_context(http)
            self.run.emit(RouterStarted(town=self.plan.name))
            if not self._image:
                with self.world.change() as change:
                    layout.lay_out(change, self.plan)
        except (OSError, HostFailure) as error:
            await self._scope.aclose()
            if isinstance(error, BrokenPipeError):  # a watcher's reader has gone, as after `| head`
                raise
            self.run.emit(RouterStartFailed(cause=type(error).__name__))
            raise HostFailure("town_failed", f"The town could not start: {error}") from error
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            async with self._scope:
                with self.world.view() as view:
                    closed = counts.closed(self.run, view, tables.stamps(view.connection))
        except (OSError, HostFailure) as error:
            self.run.emit(RouterStopFailed(cause=type(error).__name__))
            raise HostFailure("town_failed", f"The town could not be closed: {error}") from error
        self.run.emit(closed)

    def image(self) -> bytes:
        """The committed database as one file, which needs no write-ahead log."""
        with TemporaryDirectory(dir=self.folder) as folder, self.world.view() as view:
            view.connection.exec_driver_sql("VACUUM INTO ?", (f"{folder}/image.db",))
            return Path(folder, "image.db").read_bytes()

    def rekey(self, name: str, public_key: str | None = None) -> str:
        """Replace an actor's credential with `public_key`, or else with a new token, and return the new credential."""
        with self.world.database.write(durable=False) as connection:  # World.change would also clear what has expired
            change = Change(connection, self.run.clock(), self.traffic.lets_through)
            actors.revoke(change, name)
            if public_key:
                actors.admit(change, name, public_key)
            return public_key or actors.register(change, name)

    async def address(self) -> str:
        """The town's URL on loopback. It starts to listen when this is first asked for."""
        if self._address is None:
            from workbench.base.servers import serving

            self._address = await self._scope.enter_async_context(
                serving(witnessed(self.app, "loopback", self.run.emit))
            )
        return self._address

    def client_for(self, transport: str) -> httpx2.AsyncClient:
        """A client for requests that `transport` has carried into this process."""
        return in_process(self.app, self.run.emit, transport)

    async def admit(self, name: str, place: str | None = None) -> TownClient:
        """Register a person, and begin its session. Raises TownRefusal."""
        place = place or self.plan.place_names()[0]
        with self.world.change() as change:
            client = TownClient(self.http, Bearer(actors.register(change, name)))
            # Checked here too, so that a refused arrival does not use up the name.
            presence.check_may_arrive(change, actors.named(change, name), place)
        await client.do(Enter(place=place), "arrival")
        return client

    def admit_key(self, name: str, public_key: str, place: str) -> None:
        """Let a resident sign as `name`, if it may arrive at `place`. Raises TownRefusal."""
        with self.world.change() as change:
            actors.admit(change, name, public_key)
            presence.check_may_arrive(change, actors.named(change, name), place)

    def why_silent(self, name: str) -> str:
        """Explain why no message has reached `name`."""
        held = [sender for (sender, recipient), link in self.traffic.links.items() if recipient == name and link.held]
        if held:
            return f"Messages from {', '.join(held)} are held: end the hold first."
        if self.run.schedule.pending:
            return "More is scheduled: wait longer, with `within`."
        return "None can come: every participant is idle, and nothing is scheduled."

    def _check_known(self, name: str) -> None:
        with self.world.view() as view:
            actors.named(view, name)

    def _hand_over(self, deliveries: list[Delivery]) -> None:
        with self.world.change() as change:
            change.hand_over(deliveries)

    def _observe(self, change: Change) -> None:
        for event in change.events:
            self.run.emit(event)
        self.traffic.take_in(change.kept_back)
        for delivery in change.arrived:
            if delivery.kind == tables.messages.name:
                self.messages_arrived[delivery.recipient.name] += 1
            for watch in self.arrival_watchers:
                watch(delivery)
