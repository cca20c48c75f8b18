"""A resident's host in a child process. Whatever breaks the protocol fails the run, and the child is always reaped."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, Literal, TypeVar

import httpx2
import msgspec

from engine.protocol.messages import TownRefusal
from gym.residents.events import EVENTS
from resident import stdio
from resident.host import Next, Standing
from resident.hosting import Hosting
from resident.repertoire import Repertoire
from workbench.errors import Denied, HostFailure, Refusal
from workbench.routines.export import pack

# -P keeps the working folder off the path, where a user's own `resident` or `engine` might be.
COMMAND = [sys.executable, "-P", "-m", "resident.child"]
GRACE_SECONDS = 5
T = TypeVar("T")


class ChildHost:
    """It has the methods of resident.host.Resident."""

    def __init__(self, process: asyncio.subprocess.Process, town: httpx2.AsyncClient, repertoire: Repertoire) -> None:
        assert process.stdin
        assert process.stdout
        self.pid = 0  # as the child gives it
        self.idle = False
        self._input, self._output = process.stdin, process.stdout
        self._process = process
        self._town = town
        self._emit = repertoire.emit
        self._calls = self._requests = 0

    async def start(self, message: stdio.Start) -> None:
        self._input.write(stdio.line(message))
        self.pid = await self._result(int)

    async def kill(self) -> int:
        """Returns the exit status."""
        with suppress(ProcessLookupError):
            self._process.kill()
        return await self._process.wait()

    async def resume(self, at: str | None) -> Next:
        return await self._call(Next, "resume", at)

    async def observe(self, prompted: bool = False) -> bool:
        return await self._call(bool, "observe", prompted)

    async def deliberate(self) -> None:
        await self._call(type(None), "deliberate")

    async def commit(self) -> Next:
        return await self._call(Next, "commit")

    async def standing(self) -> Standing:
        return await self._call(Standing, "standing")

    async def _call(
        self, kind: type[T], method: Literal["resume", "observe", "deliberate", "commit", "standing"], *arguments: Any
    ) -> T:
        self._calls, self.idle = self._calls + 1, False
        self._input.write(stdio.line(stdio.Call(self._calls, method, list(arguments), version=1)))
        return await self._result(kind)

    async def _result(self, kind: type[T]) -> T:
        try:
            while text := await self._output.readline():
                match message := stdio.from_child(text):
                    case stdio.Told():
                        self._emit(EVENTS[message.tag].model_validate_json(message.event))
                    case stdio.Request():
                        await self._forward(message)
                    case stdio.Raised():
                        self.idle = True
                        raise _error(message)
                    case stdio.Result():
                        if message.id != self._calls:
                            raise _broken("answered another call")
                        self.idle = True
                        return msgspec.convert(message.value, kind)
        except (ValueError, KeyError, httpx2.InvalidURL):
            raise _broken("sent what is not a message of this protocol") from None
        raise _broken("ended without an answer")

    async def _forward(self, request: stdio.Request) -> None:
        if request.id <= self._requests:
            raise _broken("used a request's ID again")
        self._requests = request.id
        url = self._town.base_url.copy_with(raw_path=request.target.encode(), port=request.port)
        sent = await self._town.send(httpx2.Request(request.method, url, headers=request.headers, content=request.body))
        response = stdio.Response(request.id, sent.status_code, sent.headers.multi_items(), sent.content, version=1)
        self._input.write(stdio.line(response))


def _broken(how: str) -> HostFailure:
    return HostFailure("transport_failed", f"A resident's process {how}. See what it printed, and play the run again.")


def _error(raised: stdio.Raised) -> Exception:
    if raised.kind == "Denied":
        return Denied(raised.message)
    if raised.kind == "TownRefusal":
        return TownRefusal(raised.code, raised.message)
    return (Refusal if raised.kind == "Refusal" else HostFailure)(raised.code, raised.message)


@asynccontextmanager
async def hosted_in_child(
    hosting: Hosting, town: httpx2.AsyncClient, repertoire: Repertoire, url: str | None
) -> AsyncIterator[ChildHost]:
    """With a `url`, the child calls the town itself. Without, its requests come over stdio and go on to `town`."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *COMMAND, stdin=pipe, stdout=pipe, limit=stdio.MAX_LINE, start_new_session=True
    )
    host = ChildHost(process, town, repertoire)
    try:
        # It needs no episode, and one that is being recorded has no cases yet, so it could not be unpacked.
        own = [one for one in repertoire.routines.values() if "gym.resident" not in one.contract.capabilities]
        routines = msgspec.Raw(pack((routine, False) for routine in own).strip())
        await host.start(stdio.Start(hosting.model_dump_json(), routines, url, version=1))
        yield host
    finally:
        assert process.stdin
        process.stdin.close()
        with suppress(TimeoutError, ProcessLookupError):
            if not host.idle:
                process.terminate()
            await asyncio.wait_for(process.wait(), GRACE_SECONDS)
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
