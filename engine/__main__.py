"""python -m engine: the operator's commands. All of them work while the town is being served."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.base.terminal import Json, answer, new_app, run_app

if TYPE_CHECKING:
    from engine.change import Change

File = Annotated[Path, Argument(metavar="TOWN_FILE", help="The town's plan, in YAML or JSON.")]
Name = Annotated[str, Argument(metavar="NAME", help="The actor's name.")]
DatabaseFile = Annotated[Path | None, Option(metavar="FILE", help="By default, the town file with the suffix .db.")]

app = new_app("Run a live town, and decide who may join it.")


@contextmanager
def _changing(file: Path, database: Path | None) -> Iterator["Change"]:
    from engine.live import open_town

    with open_town(file, database) as town, town.state.world.change() as change:
        yield change


@app.command()
def serve(
    file: File,
    database: DatabaseFile = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8470,
    open_registration: Annotated[bool, Option("--open-registration", help="Let anyone join.")] = False,
    as_json: Json = False,
) -> int:
    """Serve the town on the real clock, until Ctrl-C."""
    from engine import live
    from workbench.base.servers import listen, run_server

    with listen(host, port) as listener, live.open_town(file, database, open_registration) as town:
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}"
        stored = town.state.world.database.name
        registration = "open" if open_registration else "closed"
        text = f"The town is at {url}, with registration {registration}. It is kept in {stored}."
        answer(as_json, text, url=url, database=stored, registration_open=open_registration)
        with suppress(KeyboardInterrupt):
            run_server(town, listener)
    return 0


@app.command()
def token(file: File, name: Name, database: DatabaseFile = None, as_json: Json = False) -> int:
    """Give a person a bearer token. It is shown only this once."""
    from engine.rules import actors

    with _changing(file, database) as change:
        secret = actors.register(change, name)
    answer(as_json, secret, name=name, token=secret)
    return 0


@app.command()
def admit(
    file: File,
    name: Name,
    public_key: Annotated[str, Argument(metavar="PUBLIC_KEY", help="64 hexadecimal digits.")],
    database: DatabaseFile = None,
    as_json: Json = False,
) -> int:
    """Let the resident with this identity key sign as NAME."""
    from engine.rules import actors

    with _changing(file, database) as change:
        actors.admit(change, name, public_key)
    answer(as_json, f"{name} is admitted.", name=name, public_key=public_key)
    return 0


@app.command()
def revoke(file: File, name: Name, database: DatabaseFile = None, as_json: Json = False) -> int:
    """Revoke an actor's token or key, and end its session. `token` or `admit` lets it back in."""
    from engine.rules import presence

    with _changing(file, database) as change:
        presence.shut_out(change, name)
    answer(as_json, f"{name} can no longer call the town.", name=name)
    return 0


if __name__ == "__main__":
    run_app(app, "python -m engine", sys.argv[1:])
