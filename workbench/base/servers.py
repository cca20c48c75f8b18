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
    """Serve until SIGINT or SIGTERM. With `on_stop`, then call that, and wait for every request in progress."""
    server = _GracefulServer(app, on_stop) if on_stop else uvicorn.Server(_config(app))
    with server.capture_signals():  # uvicorn alone does this too late for a signal that comes while its loop starts
        server.run([listener])


def _config(app: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app, interface="asgi3", log_level="warning", lifespan="off", server_header=False, timeout_graceful_shutdown=5
    )


class _GracefulServer(uvicorn.Server):
    """A server that finishes its requests before it stops. The shutdown's time limit, for slow clients, starts then."""

    def __init__(self, app: Any, on_stop: Callable[[], None]) -> None:
        super().__init__(_config(self._answer))
        self._app = app
        self._on_stop = on_stop
        self._in_progress: set[int] = set()  # the requests that have arrived whole, and whose answers have not begun

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receiving() -> Message:
            message = await receive()
            if not message.get("more_body"):
                self._in_progress.add(id(scope))
            return message

        async def sending(message: Message) -> None:
            self._in_progress.discard(id(scope))
            await send(message)

        try:
            await self._app(scope, receiving, sending)
        finally:
            self._in_progress.discard(id(scope))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:  # the port is free at once, for the next server
            server.close()
        await asyncio.to_thread(self._on_stop)
        while self._in_progress:
            if self.force_exit:  # a second Ctrl-C. An ordinary exit would wait for the threads
                os._exit(130)
            await asyncio.sleep(0.05)
        await super().shutdown(sockets)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the run handles Ctrl-C itself


@asynccontextmanager
async def serving(app: ASGIApp) -> AsyncIterator[str]:
    """Serve `app` on a free loopback port, in the running event loop. Yields the URL."""
    # A participant may be silent for any length of real time, so its connection is kept open.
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
