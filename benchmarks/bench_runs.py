"""Episodes, checkpoints, reports and batches, from Python and by command, at three sizes."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from bench_town import driver_of, floor, mean_in_turn
from figures import Figure, growing, in_turn
from interfaces import GYM_LIBRARIES, command, importing
from peers import SOURCES

from gym import Ledger, Say, fork, new_episode, play, record_episode, replay, resume, run_batch, stop
from gym.episodes.events import CATALOG
from gym.reports.pages import write_report
from workbench import Workbench
from workbench.database import Database

TURNS, MEMBERS = (3, 30, 300), (2, 20, 200)


def greetings(bench: Workbench, turns: int) -> str:
    folder = Path(new_episode(f"greetings-{turns}").folder)
    (folder / "routine.ts").write_text((SOURCES / "greetings.ts").read_text().replace("turns = 0", f"turns = {turns}"))
    task = folder / "task.yaml"
    task.write_text(task.read_text().replace("uses: [", "uses: [listener, "))
    record_episode(bench, folder)
    return bench.push(folder).name


def bare_request() -> float:
    with closing(Database("floor.db")) as database, database.read() as connection:
        return asyncio.run(mean_in_turn(floor(driver_of(connection), False), rounds=10))[0]


def both_ways(
    work: str, python: Callable[[], object], line: list[object], beside: str, theirs: float
) -> Iterator[Figure]:
    taken, whole, imports = in_turn(python, partial(command, "gym", *line), importing(GYM_LIBRARIES), rounds=3)
    yield Figure(f"{work}: Python", taken, beside, theirs)
    yield Figure(f"{work}: command", whole, "Python, and importing the libraries", taken + imports)


def of_length(bench: Workbench, request: float, turns: int) -> Iterator[Figure]:
    episode, size = greetings(bench, turns), f"{turns:,} turns"
    playing = partial(play, bench, episode)
    whole = playing()
    stopping = partial(stop, bench, episode, whole.steps // 2)
    halfway, ledger, requests = stopping(), Ledger(whole.ledger, CATALOG), whole.fidelity.requests
    assert whole.verdict == "passed"
    line: list[object] = ["--episode", episode]
    yield from both_ways(f"Play {size}", playing, line, f"{requests:,} bare signed requests", requests * request)
    repeats: dict[str, tuple[Callable[[], object], list[object]]] = {
        "Stop halfway through": (stopping, [*line, "--stop-at", halfway.step]),
        "Resume from halfway through": (partial(resume, bench, halfway.checkpoint), ["resume", halfway.checkpoint]),
        "Replay": (partial(replay, bench, whole.ledger), ["replay", whole.ledger]),
        "Fork halfway through": (
            partial(fork, bench, halfway.checkpoint, Say("Mara", "One more.")),
            ["fork", halfway.checkpoint, "--say", "Mara", "One more."],
        ),
    }
    [straight] = in_turn(playing, rounds=3)
    for work, (python, line) in repeats.items():
        yield from both_ways(f"{work} {size}", python, line, "playing it", straight)
    write, read = in_turn(partial(write_report, whole, ledger), partial(list, ledger))
    yield Figure(f"Write the report of {size}", write, "reading its ledger", read)


def of_members(bench: Workbench, members: int) -> Iterator[Figure]:
    [one] = in_turn(partial(play, bench, "resident-model"))
    batch = partial(run_batch, bench, seeds=members)
    work, beside = f"A batch of {members} members", "playing them on two warm processes"
    yield from both_ways(work, batch, ["batch", "--seeds", members], beside, one * members / 2)


def measure() -> Iterator[Figure]:
    with Workbench.open(project=".") as bench:
        yield from growing(map(partial(of_length, bench, bare_request()), TURNS))
        yield from growing(map(partial(of_members, bench), MEMBERS))
