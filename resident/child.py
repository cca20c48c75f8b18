"""A resident in a process of its own, and the JSON lines by which its parent drives it."""

import asyncio
import os
import signal
import sys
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
from sandboxes.children import interrupt
from sandboxes.pool import Pool
from workbench.base.json_values import encode
from workbench.errors import Denied, HostFailure, Refusal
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


class Told(_Message):
    tag: str
    event: str  # as JSON


class Result(_Message):
    id: int
    value: Any


class Raised(_Message):
    kind: Literal["Denied", "Refusal", "TownRefusal", "HostFailure"]
    code: str
    message: str


from_parent = msgspec.json.Decoder(Start | Call | Response).decode
from_child = msgspec.json.Decoder(Request | Told | Result | Raised).decode


def line(message: _Message) -> bytes:
    return encode(message) + b"\n"


class Parent(httpx2.AsyncBaseTransport):
    """It carries a request's exact bytes, so the town verifies the same signature as on any other way."""

    def __init__(self) -> None:
        # The pipes move aside, so that a mind which prints or reads cannot disturb them.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._ids = count(1)

    def send(self, message: Request | Told | Result | Raised) -> None:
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
        self.send(Told(event.tag, event.model_dump_json(), version=1))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        number, target, headers = next(self._ids), request.url.raw_path.decode(), request.headers.multi_items()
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
        while call := parent.receive(Call):
            parent.send(Result(call.id, await getattr(resident, call.method)(*call.arguments), version=1))


def main() -> int:
    parent = Parent()
    signal.signal(signal.SIGTERM, interrupt)  # so that a mind's command is stopped too
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with closing(Pool()) as pool, suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        pool.warm()
        try:
            asyncio.run(serve(parent, pool))
        except (Denied, Refusal, TownRefusal, HostFailure) as error:
            parent.send(Raised(type(error).__name__, error.code, error.message, version=1))  # type: ignore[arg-type]
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
