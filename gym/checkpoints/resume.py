"""Stopping a run, and resuming it from its checkpoint."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gym.checkpoints.file import read_checkpoint, write_checkpoint
from gym.episodes.call_journal import StopPoint, StopReached
from gym.episodes.mind_modules import MindModules
from gym.episodes.plan import RunPlan
from gym.episodes.result import Result, Stop
from gym.episodes.verdict import step_advice
from gym.kernel.run import Watcher
from gym.runner import play_plan
from gym.runs.execute import complete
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
    **options: Any,
) -> Stop:
    """Like `play`, but stop after `at` calls of the episode, or at the mark of that name, and write a checkpoint."""
    check_step(at, 0)
    plan = replace(RunPlan.of(episode, seed, runs, **options), stop_at=at).pinned_in(bench)
    return require_stop(play_or_stop(bench, plan, watch), at)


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
    """Continue from a checkpoint in a new run, whose ledger begins with the stopped run's records.

    It returns a Stop only with `stop_at`. A mind that was a function object must be given again in `minds`. A bad
    checkpoint raises Refusal or HostFailure before anything is written.
    """
    found = read_checkpoint(Path(checkpoint), minds or {}, trust)
    target = None if into is None else Path(into)
    if target and target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise Refusal("would_overwrite", f"{target} is not an empty folder. Name a new one.")
    if stop_at is not None:
        check_step(stop_at, found.point.step)
    plan = replace(found.plan, stop_at=stop_at, runs=runs, into=target).with_transport(transport_mode)
    ended = play_or_stop(bench, plan, watch, found.point)
    return ended if stop_at is None else require_stop(ended, stop_at)


def play_or_stop(
    bench: Workbench,
    plan: RunPlan,
    watch: Watcher | None,
    start: StopPoint | None = None,
    modules: MindModules | None = None,
) -> Result | Stop:
    """Play the plan, and write a checkpoint if the run reaches its `stop_at`."""
    try:
        return complete(play_plan(bench.pool, plan, watch, start=start, modules=modules))
    except StopReached as reached:
        return write_checkpoint(reached.folder, plan, reached.point)


def check_step(at: int | str, least: int) -> None:
    is_mark = isinstance(at, str) and at != ""
    is_step = type(at) is int and at >= least
    if not (is_mark or is_step):
        raise Refusal("invalid_input", f"The run cannot stop at {at!r}. Give a step from {least} on, or a mark's name.")


def require_stop(ended: Result | Stop, at: int | str) -> Stop:
    """Return the Stop. Raises Refusal if the run finished without reaching `at`."""
    if isinstance(ended, Result):
        cause = f"{ended.episode} never came to {at!r}, so there is no checkpoint."
        advice = f"{step_advice(ended.steps, ended.marks)} The finished run is in {ended.ledger}."
        raise Refusal("no_such_step", f"{cause} {advice}")
    return ended
