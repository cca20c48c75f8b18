"""Stopping, resuming and replaying, beside playing straight through."""

from collections.abc import Iterator

from figures import Figure, in_turn

from gym import play, replay, resume, stop
from workbench import Workbench


def repeating(bench: Workbench, episode: str) -> Iterator[Figure]:
    whole = play(bench, episode)
    halfway = stop(bench, episode, whole.steps // 2)
    straight, *times = in_turn(
        lambda: play(bench, episode),
        lambda: stop(bench, episode, whole.steps // 2),
        lambda: resume(bench, halfway.checkpoint),
        lambda: replay(bench, whole.ledger),
        rounds=5,
    )
    for work, taken in zip(["Stop halfway", "Resume from there", "Replay"], times, strict=True):
        yield Figure(f"{work}: `{episode}`", taken, "playing it", straight)


def measure() -> Iterator[Figure]:
    with Workbench.open("store.db", ".") as bench:
        for episode in "footbridge", "willow-week":
            yield from repeating(bench, episode)
