"""A resident in a process of its own, and the JSON lines by which its parent drives it."""

import os
from contextlib import closing, suppress
from itertools import count
from typing import Any, Literal, TypeVar

import httpx2
import msgspec
from msgspec import Struct

from engine.protocol.events import Event
from engine.protocol.messages import TownRefusal
from resident.host import Hosting, hosted
from resident.pinned_routines import PinnedRoutines
from sandboxes.children import take_pipes
from sandboxes.interrupts import run_async
from sandboxes.pool import Pool
from workbench.base.json_values import encode
from workbench.errors import Denied, ErrorRecord, HostFailure, WorkbenchError
from workbench.routines.export import unpack

MAX_LINE = 256 << 20
T = TypeVar("T")


class _Message(Struct, tag=str.lower, forbid_unknown_fields=True, kw_only=True):
    version: Literal[1]


class Start(_Message):
    hosting: str  # as JSON
    routines: Any  # the bundle of pinned versions
    url: str | None  # without it, the town is reached through the parent


class Call(_Message):
    id: int
    method: Literal["resume", "observe", "deliberate", "commit", "standing"]
    arguments: list[Any]


class Response(_Message):
    id: int
    status: int
    headers: list[tuple[str, str]]
    body: bytes


class Request(_Message):
    id: int
    method: str
    target: str
    headers: list[tuple[str, str]]
    body: bytes
    port: int | None = None  # which of a federation's towns it is for


class Emitted(_Message):
    tag: str
    event: str  # as JSON


class Result(_Message):
    id: int
    value: Any


class Raised(_Message):
    kind: str  # TownRefusal, or as in ErrorRecord
    code: str
    message: str


from_parent = msgspec.json.Decoder(Start | Call | Response).decode
from_child = msgspec.json.Decoder(Request | Emitted | Result | Raised).decode


def line(message: _Message) -> bytes:
    return encode(message) + b"\n"


class Parent(httpx2.AsyncBaseTransport):
    """The pipes to the parent. They carry a request's exact bytes, so the town can verify its signature."""

    def __init__(self) -> None:
        self._input, self._output = take_pipes()
        self._ids = count(1)

    def send(self, message: Request | Emitted | Result | Raised) -> None:
        self._output.write(line(message))
        self._output.flush()

    def receive(self, kind: type[T]) -> T:
        """Raises EOFError when the parent is done."""
        if not (text := self._input.readline(MAX_LINE)):
            raise EOFError
        with suppress(ValueError):
            if isinstance(message := from_parent(text), kind):
                return message
        raise HostFailure("transport_failed", f"The parent sent no valid {kind.__name__.lower()}.")

    def emit(self, event: Event) -> None:
        self.send(Emitted(event.tag, event.model_dump_json(), version=1))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        number = next(self._ids)
        target = request.url.raw_path.decode()
        headers = request.headers.multi_items()
        self.send(Request(number, request.method, target, headers, await request.aread(), request.url.port, version=1))
        if (response := self.receive(Response)).id != number:
            raise HostFailure("transport_failed", "The parent answered another request.")
        return httpx2.Response(response.status, headers=response.headers, content=response.body)


async def serve(parent: Parent, pool: Pool) -> None:
    start = parent.receive(Start)
    routines = {routine.name: routine for routine, _ in unpack(start.routines, "The pinned routines")}
    async with (
        httpx2.AsyncClient(
            base_url=start.url or "http://town.invalid",
            transport=None if start.url else parent,
            trust_env=False,
            verify=False,  # there is no TLS to verify
            timeout=None,
        ) as http,
        hosted(
            Hosting.model_validate_json(start.hosting), http, PinnedRoutines(pool, routines, parent.emit)
        ) as resident,
    ):
        parent.send(Result(0, os.getpid(), version=1))
        while True:
            call = parent.receive(Call)
            value = await getattr(resident, call.method)(*call.arguments)
            parent.send(Result(call.id, value, version=1))


def main() -> None:
    parent = Parent()
    with closing(Pool()) as pool, suppress(EOFError, ConnectionError, KeyboardInterrupt):
        pool.warm()
        try:
            run_async(serve(parent, pool))
        except TownRefusal as refusal:
            parent.send(Raised("TownRefusal", refusal.code, refusal.message, version=1))
        except (Denied, WorkbenchError) as error:
            parent.send(Raised(*ErrorRecord.of(error), version=1))


if __name__ == "__main__":
    main()
