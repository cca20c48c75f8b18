"""Stopping a run at a step, and going on from its checkpoint."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from gym.checkpoints.envelope import read_checkpoint
from gym.checkpoints.playbill import Playbill, Trust
from gym.episodes.directing import Direction
from gym.episodes.moments import waypoints
from gym.episodes.result import Result, Stop
from gym.kernel.run import Watcher
from gym.playing import Options, casting_of, put_on
from gym.runs.execution import check_seed, complete
from gym.runs.folders import RUNS
from resident.minds.specs import MindLike
from workbench import Workbench
from workbench.errors import Refusal


def stop(
    bench: Workbench,
    episode: str,
    at: int | str,
    seed: int = 0,
    runs: str | Path = RUNS,
    watch: Watcher | None = None,
    **options: Unpack[Options],
) -> Stop:
    """As `play`, but stop after `at` calls of the episode, or at the mark of that name, and write a checkpoint."""
    check_seed(seed)
    check_step(at, 0)
    casting = casting_of(options)
    pinned = bench.pin(episode, *casting.routines)
    playbill = Playbill.of(episode, False, pinned, casting)
    return stopped(
        complete(put_on(bench.pool, playbill, pinned, casting, seed, runs, watch, Direction(stop_at=at))), at
    )


def resume(
    bench: Workbench,
    checkpoint: str | Path,
    runs: str | Path = RUNS,
    watch: Watcher | None = None,
    *,
    into: str | Path | None = None,
    stop_at: int | str | None = None,
    transport_mode: str | None = None,
    trust: bool = False,
    minds: Mapping[str, MindLike] | None = None,
) -> Result | Stop:
    """Go on in a new run, whose ledger begins with the stopped one's. It is a Stop only with `stop_at`.

    `minds` gives again the functions that played. Raises Refusal or HostFailure before anything is written.
    """
    found, target = read_checkpoint(Path(checkpoint)), None if into is None else Path(into)
    if target and target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise Refusal("would_overwrite", f"{target} is not an empty folder. Name a new one.")
    if stop_at is not None:
        check_step(stop_at, len(found.halt.journal))
    playbill, direction = found.playbill, Direction(found.halt, stop_at, replies=found.replies, into=target)
    casting = playbill.casting(Trust(minds or {}, trust), transport_mode)
    ended = complete(put_on(bench.pool, playbill, playbill.pinned(), casting, found.seed, runs, watch, direction))
    return ended if stop_at is None else stopped(ended, stop_at)


def check_step(at: int | str, least: int) -> None:
    if not (at if isinstance(at, str) else type(at) is int and at >= least):
        raise Refusal("invalid_input", f"The run cannot stop at {at!r}. Give a step from {least} on, or a mark's name.")


def stopped(ended: Result | Stop, at: int | str) -> Stop:
    if isinstance(ended, Result):
        cause = f"{ended.episode} never came to {at!r}, so there is no checkpoint."
        advice = f"{waypoints(ended.steps, ended.marks)} The finished run is in {ended.ledger}."
        raise Refusal("no_such_step", f"{cause} {advice}")
    return ended
