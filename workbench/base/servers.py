"""Serving an ASGI app on a socket."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from workbench.errors import HostFailure


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        message = f"Nothing can listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        raise HostFailure("host_failed", message) from error
    # asyncio sets this only on sockets that it made, and without it every answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_server(app: Any, listener: socket.socket, on_stop: Callable[[], None] | None = None) -> None:
    """Runs until SIGINT or SIGTERM. With `on_stop`, it then calls that, and waits for every request that is at work."""
    if on_stop:
        _PatientServer(app, on_stop).run([listener])
    else:
        uvicorn.Server(_config(app)).run([listener])


def _config(app: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app, interface="asgi3", log_level="warning", lifespan="off", server_header=False, timeout_graceful_shutdown=5
    )


class _PatientServer(uvicorn.Server):
    """The time limit of a shutdown is only for slow clients. It starts when no request is at work."""

    def __init__(self, app: Any, on_stop: Callable[[], None]) -> None:
        super().__init__(_config(self._answer))
        self._app = app
        self._on_stop = on_stop
        self._at_work: set[int] = set()  # the requests that have arrived whole, and whose answers have not begun

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receiving() -> Message:
            message = await receive()
            if not message.get("more_body"):
                self._at_work.add(id(scope))
            return message

        async def sending(message: Message) -> None:
            self._at_work.discard(id(scope))
            await send(message)

        try:
            await self._app(scope, receiving, sending)
        finally:
            self._at_work.discard(id(scope))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:  # the port is free at once, for the next server
            server.close()
        await asyncio.to_thread(self._on_stop)
        while self._at_work:
            if self.force_exit:  # a second Ctrl-C. An ordinary exit would wait for the threads
                os._exit(130)
            await asyncio.sleep(0.05)
        await super().shutdown(sockets)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Ctrl-C is the run's to handle


@asynccontextmanager
async def serving(app: ASGIApp) -> AsyncIterator[str]:
    """Yields the address."""
    # A participant may be silent for any length of real time, and must not find its connection closing under it.
    config = uvicorn.Config(app, log_config=None, lifespan="off", server_header=False, timeout_keep_alive=86_400)
    config.load()
    server = _Server(config)
    server.lifespan = config.lifespan_class(config)
    with listen("127.0.0.1", 0) as listener:
        await server.startup([listener])
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            # Server.shutdown would sleep for a tenth of a second.
            for listening in server.servers:
                listening.close()
            for connection in list(server.server_state.connections):
                connection.transport.close()
            await asyncio.gather(*server.server_state.tasks, return_exceptions=True)
            await asyncio.sleep(0)
