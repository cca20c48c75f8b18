"""How a run drives one resident: starting its host, here or in a child process, and replacing one that crashed."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

import httpx2
import msgspec

from engine.protocol.messages import TownRefusal
from gym.faults.crashes import Crash, CrashInjector, CrashPoint
from gym.kernel.run import Run
from gym.participants.events import RESIDENT_EVENTS, Crashed, HostStarted, ProcessKilled, Restarted
from resident import child
from resident.defaults import TransportMode
from resident.hearth import package
from resident.hearth.folder import Hearth
from resident.host import Hosting, Next, Resident, ResidentStatus, hosted
from resident.pinned_routines import PinnedRoutines
from sandboxes.children import Child, python_command
from sandboxes.interrupts import in_thread
from workbench.errors import ErrorRecord, HostFailure
from workbench.routines.export import pack
from workbench.routines.task import kind_of

T = TypeVar("T")
COMMAND = python_command("resident.child")
ANSWER_SECONDS = 3600  # for every call but `deliberate`. A mind has its own limit, on every transport


class TownPort(Protocol):
    """Where residents live: a town, or a federation."""

    run: Run
    folder: Path

    def admit_key(self, name: str, public_key: str, place: str) -> None: ...

    def client_for(self, transport: str) -> httpx2.AsyncClient: ...

    async def address(self) -> str | None:
        """The town's URL, or None if a host must use `client_for`."""


class ResidentHandle:
    """One resident of a run. Its host is started when it is needed.

    `rest_ms` is the least time from an activation to a return.
    """

    def __init__(
        self,
        name: str,
        hosting: Hosting,
        town: TownPort,
        pinned_routines: PinnedRoutines,
        transport: TransportMode,
        rest_ms: int,
    ) -> None:
        self.name = name
        self.hosting = hosting
        self.rest_ms = rest_ms
        self.crashes_due = CrashInjector()
        self.crashes = 0
        self._town = town
        self._pinned = pinned_routines
        self._transport = transport
        self._scope = AsyncExitStack()
        self._host: Resident | ChildHost | None = None

    async def resume(self, at: str | None = None) -> Next:
        """Finish any pending decision, and return what the resident does next."""

        async def resume(host: "Resident | ChildHost") -> Next:
            next_step = await host.resume(at)
            self.crashes_due.checkpointed(decided=False)
            return next_step

        return await self._retrying_after_crash(resume)

    async def observe(self, prompted: bool) -> bool:
        return await self._retrying_after_crash(lambda host: host.observe(prompted))

    async def deliberate(self) -> None:
        host = await self._hosted()
        await host.deliberate()

    async def commit(self) -> Next | None:
        """Carry out the decision. Returns None if the host crashed; a new host has then finished the decision."""
        try:
            host = await self._hosted()
            next_step = await host.commit()
            self.crashes_due.checkpointed(decided=True)
            return next_step
        except Crash as crash:
            await self._kill(crash.fault)
        await self.resume()
        return None

    async def standing(self) -> ResidentStatus:
        return await self._retrying_after_crash(lambda host: host.standing())

    async def arm(self, fault: CrashPoint) -> None:
        if not self.crashes_due.armed and self._transport != "stdio":
            await self.stop()  # the next host is a process, and the crash injector sees its requests
        self.crashes_due.armed.append(fault)

    async def stop(self) -> None:
        self._host = None
        await self._scope.aclose()

    async def restart(self) -> tuple[Next, bool]:
        """Replace the host. Also returns whether packing and unpacking the stopped hearth gives the same state."""
        await self.stop()
        with closing(Hearth(self.hosting.hearth, durable=False)) as hearth:  # refused, unless the lease was released
            portable = not hearth.state.pending and package.unpack(package.pack(hearth)).state() == hearth.state
        self._town.run.emit(Restarted(resident=self.name))
        return await self.resume(), portable

    async def _retrying_after_crash(self, call: Callable[["Resident | ChildHost"], Awaitable[T]]) -> T:
        while True:
            try:
                return await call(await self._hosted())
            except Crash as crash:
                await self._kill(crash.fault)

    async def _kill(self, fault: CrashPoint) -> None:
        self.crashes += 1
        if self._host and not isinstance(self._host, Resident):
            self._town.run.emit(ProcessKilled(resident=self.name, status=self._host.process.kill()))
        await self.stop()
        self._town.run.emit(Crashed(resident=self.name, point=fault.at, path=fault.path))

    async def _hosted(self) -> "Resident | ChildHost":
        if self._host:
            return self._host
        town = self._town
        enter = self._scope.enter_async_context
        pid = os.getpid()
        mode = self._transport
        if self.hosting.mind.is_portable and (self.crashes_due.armed or (self.crashes and mode == "inprocess")):
            mode = "stdio"
        way = await enter(town.client_for("inprocess" if mode == "inprocess" else "stdio"))
        self.crashes_due.watch(way)
        host: Resident | ChildHost
        if mode == "inprocess":
            host = await enter(hosted(self.hosting, way, self._pinned))
        else:
            url = await town.address() if mode == "loopback" else None
            host = await enter(hosted_in_child(self.hosting, way, self._pinned, url))
            pid = host.pid
        town.run.emit(HostStarted(resident=self.name, own_process=pid != os.getpid()))
        self._host = host
        return host


class ChildHost:
    """The run's side of a host in a child process. It has the methods of resident.host.Resident."""

    def __init__(
        self,
        process: Child,
        streams: tuple[asyncio.StreamReader, asyncio.StreamWriter],
        town: httpx2.AsyncClient,
        pinned_routines: PinnedRoutines,
    ) -> None:
        self.process = process
        self.pid = 0  # as the child gives it
        self.idle = False
        self._output, self._input = streams
        self._town = town
        self._emit = pinned_routines.emit
        self._calls = self._requests = 0

    async def start(self, message: child.Start) -> None:
        self._input.write(child.line(message))
        self.pid = await self._result(int, ANSWER_SECONDS)

    async def resume(self, at: str | None) -> Next:
        return await self._call(Next, "resume", at)

    async def observe(self, prompted: bool = False) -> bool:
        return await self._call(bool, "observe", prompted)

    async def deliberate(self) -> None:
        await self._call(type(None), "deliberate")

    async def commit(self) -> Next:
        return await self._call(Next, "commit")

    async def standing(self) -> ResidentStatus:
        return await self._call(ResidentStatus, "standing")

    async def _call(
        self, kind: type[T], method: Literal["resume", "observe", "deliberate", "commit", "standing"], *arguments: Any
    ) -> T:
        self._calls += 1
        self.idle = False
        self._input.write(child.line(child.Call(self._calls, method, list(arguments), version=1)))
        return await self._result(kind, None if method == "deliberate" else ANSWER_SECONDS)

    async def _read_line(self, seconds: float | None) -> bytes:
        try:
            async with asyncio.timeout(seconds):
                return await self._output.readline()
        except ConnectionError:
            return b""
        except TimeoutError:
            raise _broken(f"did not answer in {seconds} s") from None

    async def _result(self, kind: type[T], seconds: float | None) -> T:
        try:
            while text := await self._read_line(seconds):
                match message := child.from_child(text):
                    case child.Emitted():
                        self._emit(RESIDENT_EVENTS[message.tag].model_validate_json(message.event))
                    case child.Request():
                        await self._forward(message)
                    case child.Raised():
                        self.idle = True
                        raise _error(message)
                    case child.Result():
                        if message.id != self._calls:
                            raise _broken("answered another call")
                        self.idle = True
                        return msgspec.convert(message.value, kind)
        except (ValueError, KeyError, httpx2.InvalidURL):
            raise _broken("sent what is not a message of this protocol") from None
        raise _broken("ended without an answer")

    async def _forward(self, request: child.Request) -> None:
        if request.id <= self._requests:
            raise _broken("used a request's ID again")
        self._requests = request.id
        url = self._town.base_url.copy_with(raw_path=request.target.encode(), port=request.port)
        sent = await self._town.send(httpx2.Request(request.method, url, headers=request.headers, content=request.body))
        response = child.Response(request.id, sent.status_code, sent.headers.multi_items(), sent.content, version=1)
        self._input.write(child.line(response))


def _broken(how: str) -> HostFailure:
    return HostFailure("transport_failed", f"A resident's process {how}. See what it printed, and play the run again.")


def _error(raised: child.Raised) -> Exception:
    if raised.kind == "TownRefusal":
        return TownRefusal(raised.code, raised.message)
    return ErrorRecord(raised.kind, raised.code, raised.message).error()


@asynccontextmanager
async def hosted_in_child(
    hosting: Hosting, town: httpx2.AsyncClient, pinned_routines: PinnedRoutines, url: str | None
) -> AsyncIterator[ChildHost]:
    """Host a resident in a child process.

    With a `url`, the child calls the town itself. Otherwise its requests come over stdio and are passed to `town`.
    """
    ours, theirs = socket.socketpair()
    with ours, theirs, Child(COMMAND, stdin=theirs.fileno(), stdout=theirs.fileno()) as process:
        theirs.close()
        reader, writer = await asyncio.open_connection(sock=ours, limit=child.MAX_LINE)
        host = ChildHost(process, (reader, writer), town, pinned_routines)
        try:
            # The child needs no episode. It could not unpack one that is being recorded, which has no cases yet.
            own = [one for one in pinned_routines.routines.values() if kind_of(one.contract) != "episode"]
            routines = msgspec.Raw(pack((routine, False) for routine in own).strip())
            await host.start(child.Start(hosting.model_dump_json(), routines, url, version=1))
            yield host
        finally:
            writer.transport.abort()  # an idle host ends when its input does
            await in_thread(process.stop, host.idle)
