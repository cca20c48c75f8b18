"""One town for the length of a run. Its database is private, so it lies outside the run's folder and is removed."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from engine import tables
from engine.app import create_app
from engine.change import Change
from engine.protocol.plan import Plan
from engine.protocol.presence import Enter
from engine.rules import actors, layout, presence
from engine.world import World
from gym.kernel.run import Run
from gym.towns.events import TownClosed
from gym.towns.transports import in_process
from resident.client import TownClient
from resident.credentials import Bearer
from resident.identity import Identity
from workbench.database import Database
from workbench.values import digest


class Town:
    def __init__(self, run: Run, plan: Plan, on_arrival: Callable[[str], None]) -> None:
        """`on_arrival` is given the name of each actor whom a message reaches."""
        self._run = run
        self._on_arrival = on_arrival
        self._folder = Path(run.scope.enter_context(TemporaryDirectory(prefix="gym-town-")))
        database = run.scope.enter_context(closing(Database(self._folder / "town.db")))
        app = create_app(database, run.clock, observer=self._observe, durable=False)
        self.world: World = app.state.world
        self._http = in_process(app, run.emit)
        run.scope.push_async_callback(self._close)
        with self.world.change() as change:
            layout.lay_out(change, plan)

    async def admit(self, name: str, place: str, signed: bool = False) -> TownClient:
        """Register an actor, as a resident if `signed`, and begin its session. Raises TownRefusal."""
        identity = self._identity(name) if signed else None
        with self.world.change() as change:
            if identity:
                actors.admit(change, name, identity.public_key)
            else:
                client = TownClient(self._http, Bearer(actors.register(change, name)))
            # Checked here too, or the name would be taken by one who never came in.
            presence.check_may_arrive(change, actors.named(change, name), place)
        if identity:
            client = await TownClient.signed(self._http, identity)
        await client.do(Enter(place=place), "arrival")
        return client

    def _identity(self, name: str) -> Identity:
        return Identity.open(self._folder / f"{digest(name.encode())}.identity", self._folder / "host.key")

    def _observe(self, change: Change) -> None:
        for event in change.events:
            self._run.emit(event)
        for delivery in change.arrived:
            self._on_arrival(delivery.recipient.name)

    async def _close(self) -> None:
        await self._http.aclose()
        with self.world.view() as view:
            stamps, dialect = tables.stamps(view.connection), view.connection.dialect.name
        off_clock = sum(stamp not in self._run.instants for stamp in stamps)
        self._run.emit(TownClosed(database=dialect, stamped_rows=len(stamps), off_clock_rows=off_clock))
