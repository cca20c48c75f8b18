"""One resident of a run: a synthetic hearth in the town's private folder, and a host on the run's transport."""

import os
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

import httpx2

from gym.kernel.run import Run
from gym.residents.casting import TransportMode
from gym.residents.events import Crashed, HostStarted, ProcessKilled, Restarted
from gym.residents.faults import Crash, Fault, Tripwire
from resident.hearth import package
from resident.hearth.folder import Hearth
from resident.host import Next, Resident, Standing
from resident.hosting import Hosting, hosted
from resident.minds.specs import is_portable
from resident.repertoire import Repertoire

if TYPE_CHECKING:
    from gym.residents.child import ChildHost

T = TypeVar("T")


class Ground(Protocol):
    """Where residents live: a town, or a federation."""

    run: Run
    folder: Path

    def admit_key(self, name: str, public_key: str, place: str) -> None: ...

    def way_in(self, transport: str) -> httpx2.AsyncClient: ...

    async def address(self) -> str | None:
        """None if a host must go through `way_in`."""


class Member:
    """Its host is started when it is next needed. `rest_ms` is the least time from an activation to a return."""

    def __init__(
        self, name: str, hosting: Hosting, town: Ground, repertoire: Repertoire, transport: TransportMode, rest_ms: int
    ) -> None:
        self.name = name
        self.hosting = hosting
        self.rest_ms = rest_ms
        self.tripwire = Tripwire()
        self.crashes = 0
        self._town = town
        self._repertoire = repertoire
        self._transport = transport
        self._scope = AsyncExitStack()
        self._host: Resident | ChildHost | None = None

    async def resume(self, at: str | None = None) -> Next:
        """Finish what is undone, and say what comes next."""

        async def resume(host: "Resident | ChildHost") -> Next:
            told = await host.resume(at)
            self.tripwire.checkpointed(decided=False)
            return told

        return await self._surviving(resume)

    async def observe(self, prompted: bool) -> bool:
        return await self._surviving(lambda host: host.observe(prompted))

    async def deliberate(self) -> None:
        await (await self._hosted()).deliberate()

    async def commit(self) -> Next | None:
        """None if the host crashed. The next one has then finished the decision."""
        try:
            told = await (await self._hosted()).commit()
            self.tripwire.checkpointed(decided=True)
            return told
        except Crash as crash:
            await self._kill(crash.fault)
        await self.resume()
        return None

    async def standing(self) -> Standing:
        return await self._surviving(lambda host: host.standing())

    async def arm(self, fault: Fault) -> None:
        if not self.tripwire.armed and self._transport != "stdio":
            await self.stop()  # the next host is a process, on a way that the tripwire sees
        self.tripwire.armed.append(fault)

    async def stop(self) -> None:
        self._host = None
        await self._scope.aclose()

    async def restart(self) -> tuple[Next, bool]:
        """Also says whether the stopped hearth's package rebuilds its checkpoint."""
        await self.stop()
        with closing(Hearth(self.hosting.hearth, durable=False)) as hearth:  # refused, unless the lease was released
            portable = not hearth.state.pending and package.unpack(package.pack(hearth)).state() == hearth.state
        self._town.run.emit(Restarted(resident=self.name))
        return await self.resume(), portable

    async def _surviving(self, call: Callable[["Resident | ChildHost"], Awaitable[T]]) -> T:
        while True:
            try:
                return await call(await self._hosted())
            except Crash as crash:
                await self._kill(crash.fault)

    async def _kill(self, fault: Fault) -> None:
        self.crashes += 1
        if self._host and not isinstance(self._host, Resident):
            self._town.run.emit(ProcessKilled(resident=self.name, status=await self._host.kill()))
        await self.stop()
        self._town.run.emit(Crashed(resident=self.name, point=fault.at, path=fault.path))

    async def _hosted(self) -> "Resident | ChildHost":
        if self._host:
            return self._host
        town, pid, mode, enter = self._town, os.getpid(), self._transport, self._scope.enter_async_context
        if is_portable(self.hosting.mind) and (self.tripwire.armed or (self.crashes and mode == "inprocess")):
            mode = "stdio"
        way = await enter(town.way_in("inprocess" if mode == "inprocess" else "stdio"))
        self.tripwire.watch(way)
        host: Resident | ChildHost
        if mode == "inprocess":
            host = await enter(hosted(self.hosting, way, self._repertoire))
        else:
            from gym.residents.child import hosted_in_child

            url = await town.address() if mode == "loopback" else None
            host = await enter(hosted_in_child(self.hosting, way, self._repertoire, url))
            pid = host.pid
        town.run.emit(HostStarted(resident=self.name, own_process=pid != os.getpid()))
        self._host = host
        return host
