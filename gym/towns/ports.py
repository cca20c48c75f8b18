"""HTTP clients for a town, in process or over loopback. The town's side records each request with its transport."""

from collections.abc import Callable

import httpx2
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engine.protocol.events import Event
from engine.protocol.proofs import CERTIFICATE_HEADER
from gym.faults.crashes import INTERRUPT_HEADER, interrupted
from gym.towns.events import RequestServed


def in_process(app: ASGIApp, emit: Callable[[Event], object], carrier: str = "inprocess") -> httpx2.AsyncClient:
    transport = httpx2.ASGITransport(witnessed(app, carrier, emit))
    return httpx2.AsyncClient(transport=transport, base_url="http://town.invalid", trust_env=False)


def over_loopback(address: str) -> httpx2.AsyncClient:
    # There is no TLS to verify.
    return httpx2.AsyncClient(base_url=address, trust_env=False, verify=False, timeout=None)


def _credential(headers: Headers) -> str:
    if CERTIFICATE_HEADER in headers:
        return "signature"
    return "bearer" if headers.get("authorization", "").lower().startswith("bearer ") else "none"


def witnessed(app: ASGIApp, transport: str, emit: Callable[[Event], object]) -> ASGIApp:
    """Wrap the app so that it emits an event for each request, and obeys the header of an injected crash."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        request = {"method": scope["method"], "path": scope["path"], "credential": _credential(headers)}
        interrupted.set(INTERRUPT_HEADER in headers)

        async def record(message: Message) -> None:
            if message["type"] == "http.response.start":
                emit(RequestServed(**request, status=message["status"], transport=transport))
            await send(message)

        await app(scope, receive, record)

    return serve
