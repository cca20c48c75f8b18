"""Whole `gym` commands compared with importing the libraries that they need, and the cost of quiet time."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from figures import Figure, in_turn
from interfaces import GYM_LIBRARIES, command, importing

from gym import new_episode, play, record_episode
from workbench import Workbench


def _quiet(bench: Workbench, span: str) -> str:
    """An episode in which a resident sleeps through `span`."""
    folder = Path(new_episode(f"quiet-{span}").folder)
    source = folder / "routine.ts"
    source.write_text(source.read_text().replace('"1m"', f'"{span}"'))
    record_episode(bench, folder)
    return bench.push(folder).name


def measure() -> Iterator[Figure]:
    episodes = ["willow-week", "material-day"]
    commands = [partial(command, "gym", "--episode", name) for name in episodes]
    imports, *times = in_turn(importing(GYM_LIBRARIES), *commands)
    for name, seconds in zip(episodes, times, strict=True):
        yield Figure(f"`gym --episode {name}`", seconds, "Importing the dependencies", imports, within=2)
    with Workbench.open("store.db") as bench:
        minute, century = in_turn(*(partial(play, bench, _quiet(bench, span)) for span in ("1m", "36000d")), rounds=21)
    yield Figure("An episode with 36,000 quiet days", century, "The same with one minute", minute, within=1.2)
