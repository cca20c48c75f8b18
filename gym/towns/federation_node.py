"""The process of a federation's directory or of one of its towns. It reads its Settings from standard input."""

import socket
import sys
from contextlib import closing
from pathlib import Path

import msgspec
import uvicorn
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec import Struct

from engine.change import Change
from engine.federation.client import DirectoryClient
from engine.federation.directory import create_directory
from engine.federation.town import create_federated_town
from engine.protocol.events import Event
from gym.faults.crashes import interrupt_if_asked
from gym.towns.ports import over_loopback, witnessed
from workbench.base.json_values import encode
from workbench.database import Database


class TownSettings(Struct):
    hub: str
    key: bytes
    directory: str
    clock: str  # a file that holds the run's instant


class Settings(Struct):
    database: str
    news: str  # a file to which the node appends News, before it answers a request
    listener: int
    town: TownSettings | None  # None for the directory


class News(Struct):
    """What a node reports to the run: an event, or that something was delivered to `recipient`."""

    tag: str = ""
    event: str = ""
    recipient: str = ""


def main() -> None:
    settings = msgspec.json.decode(sys.stdin.buffer.readline(), type=Settings)
    with closing(Database(settings.database)) as database, Path(settings.news).open("ab", 0) as news:

        def emit(event: Event) -> None:
            news.write(encode(News(event.tag, event.model_dump_json())) + b"\n")

        def observe(change: Change) -> None:
            for event in change.events:
                emit(event)
            for delivery in change.arrived:
                news.write(encode(News(recipient=delivery.recipient.name)) + b"\n")

        if town := settings.town:
            directory = DirectoryClient(over_loopback(town.directory), Ed25519PrivateKey.from_private_bytes(town.key))
            clock = Path(town.clock)
            options = {"observer": observe, "before_commit": interrupt_if_asked}
            app = create_federated_town(
                database, lambda: int(clock.read_bytes()), town.hub, directory, durable=False, **options
            )
        else:
            app = create_directory(database, durable=False)
        config = uvicorn.Config(
            witnessed(app, "loopback", emit), log_level="warning", lifespan="off", timeout_keep_alive=86_400
        )
        uvicorn.Server(config).run([socket.socket(fileno=settings.listener)])


if __name__ == "__main__":
    main()
