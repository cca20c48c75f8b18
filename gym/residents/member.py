"""One resident of a run: a synthetic hearth in the town's private folder, and a host on the run's transport."""

import os
from contextlib import AsyncExitStack, closing
from typing import TYPE_CHECKING

from gym.residents.casting import TransportMode
from gym.residents.events import HostStarted, Restarted
from gym.towns.town import Town
from resident.hearth import package
from resident.hearth.folder import Hearth
from resident.host import Next, Resident
from resident.hosting import Hosting, hosted
from resident.repertoire import Repertoire

if TYPE_CHECKING:
    from gym.residents.child import ChildHost


class Member:
    """`rest_ms` is the least time from an activation to a return."""

    host: "Resident | ChildHost"

    def __init__(
        self, name: str, hosting: Hosting, town: Town, repertoire: Repertoire, transport: TransportMode, rest_ms: int
    ) -> None:
        self.name = name
        self.hosting = hosting
        self.rest_ms = rest_ms
        self._town = town
        self._repertoire = repertoire
        self._transport = transport
        self._scope = AsyncExitStack()

    async def start(self, at: str | None = None) -> Next:
        town, pid = self._town, os.getpid()
        if self._transport == "inprocess":
            self.host = await self._scope.enter_async_context(hosted(self.hosting, town.http, self._repertoire))
        else:
            from gym.residents.child import hosted_in_child

            url = await town.address() if self._transport == "loopback" else None
            way = await self._scope.enter_async_context(town.way_in("stdio"))
            child = await self._scope.enter_async_context(hosted_in_child(self.hosting, way, self._repertoire, url))
            self.host, pid = child, child.pid
        town.run.emit(HostStarted(resident=self.name, own_process=pid != os.getpid()))
        return await self.host.resume(at)

    async def stop(self) -> None:
        await self._scope.aclose()

    async def restart(self) -> tuple[Next, bool]:
        """Also says whether the stopped hearth's package rebuilds its checkpoint."""
        await self.stop()
        with closing(Hearth(self.hosting.hearth, durable=False)) as hearth:  # refused, unless the lease was released
            portable = not hearth.state.pending and package.unpack(package.pack(hearth)).state() == hearth.state
        self._town.run.emit(Restarted(resident=self.name))
        return await self.start(), portable
