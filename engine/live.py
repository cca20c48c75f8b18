"""A live town: opened from its file, and served on the real clock."""

import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from pydantic import ValidationError

from engine.app import create_app
from engine.clock import SystemClock
from engine.protocol.messages import TownRefusal, describe
from engine.protocol.plan import TownFile
from engine.rules.layout import lay_out
from workbench.database import Database
from workbench.documents import parse_document, read_text
from workbench.errors import HostFailure, Refusal

MAX_FILE_MB = 4


def read_town_file(file: Path) -> TownFile:
    document = parse_document(read_text(file, "invalid_town", MAX_FILE_MB), file, "invalid_town", MAX_FILE_MB)
    try:
        return TownFile.model_validate(document)
    except ValidationError as error:
        raise Refusal("invalid_town", f"{file}: {describe(error)}. docs/town.md describes a town file.") from None


@contextmanager
def open_town(file: Path, database: Path | None = None, open_registration: bool = False) -> Iterator[FastAPI]:
    """The app, with whatever is new in the file laid out. Inside it, what the town refuses raises Refusal."""
    plan = read_town_file(file)
    with closing(Database(database or file.with_suffix(".db"))) as opened:
        app = create_app(opened, SystemClock(), open_registration=open_registration)
        try:
            with app.state.world.change() as change:
                lay_out(change, plan)
            yield app
        except TownRefusal as refusal:
            raise Refusal(refusal.code, refusal.message) from None


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        message = f"The town cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        raise HostFailure("host_failed", message) from error
    # asyncio sets this only on sockets that it made, and without it every answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Runs until SIGINT or SIGTERM."""
    config = uvicorn.Config(app, log_level="warning", lifespan="off", server_header=False, timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])
