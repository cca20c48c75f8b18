"""Whole `gym` commands beside the import of the libraries that they need, and the cost of quiet time."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from figures import Figure, in_turn

from gym import play
from workbench import Workbench

DEPENDENCIES = (
    "import cryptography.hazmat.primitives.asymmetric.ed25519, fastapi, httpx2, jinja2, jsonschema_rs, msgspec,"
    " platformdirs, pydantic, rfc8785, sqlalchemy, sqlalchemy.dialects.sqlite, typer, uvicorn, yaml, py_mini_racer"
)


def _quiet(bench: Workbench, span: str) -> str:
    """An episode in which a resident sleeps through `span`."""
    from gym import new_episode, record_episode

    folder = Path(new_episode(f"quiet-{span}").folder)
    source = folder / "routine.ts"
    source.write_text(source.read_text().replace('"1m"', f'"{span}"'))
    record_episode(bench, folder)
    return bench.push(folder).name


def measure() -> Iterator[Figure]:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, env=env | {"WORKBENCH_STORE": "store.db"})
    episodes = ["willow-week", "material-day"]
    commands = [partial(run, [Path(sys.executable).with_name("gym"), "--episode", name]) for name in episodes]
    imports, *times = in_turn(partial(run, [sys.executable, "-c", DEPENDENCIES]), *commands)
    for name, seconds in zip(episodes, times, strict=True):
        yield Figure(f"`gym --episode {name}`", seconds, "Importing the dependencies", imports, within=2)
    with Workbench.open("store.db") as bench:
        minute, century = in_turn(*(partial(play, bench, _quiet(bench, span)) for span in ("1m", "36000d")), rounds=21)
    yield Figure("An episode with 36,000 quiet days", century, "The same with one minute", minute, within=1.2)
