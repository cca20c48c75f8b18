"""Serving an ASGI app on a socket."""

import socket
from typing import Any

import uvicorn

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


def run_server(app: Any, listener: socket.socket) -> None:
    """Runs until SIGINT or SIGTERM."""
    config = uvicorn.Config(app, log_level="warning", lifespan="off", server_header=False, timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])
