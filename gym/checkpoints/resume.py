"""Stopping a run, resuming it from its checkpoint, and replaying it from its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from msgspec import Struct

from gym.checkpoints.file import read_checkpoint
from gym.episodes.call_journal import ResumeOptions
from gym.episodes.events import CATALOG, Judged, Stopped
from gym.episodes.plan import PLAYBILL, REPLIES, RunPlan, Trust
from gym.episodes.result import Result, Stop
from gym.episodes.stories import Difference, first_difference, story_of
from gym.episodes.verdict import waypoints
from gym.kernel.ledger import Ledger
from gym.kernel.run import Watcher
from gym.runner import Options, casting_of, put_on
from gym.runs.execute import check_seed, complete
from gym.runs.folders import RUNS
from resident.minds.specs import MindLike
from workbench import Workbench
from workbench.errors import HostFailure, Refusal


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
    playbill = RunPlan.of(episode, False, pinned, casting)
    return stopped(
        complete(put_on(bench.pool, playbill, pinned, casting, seed, runs, watch, ResumeOptions(stop_at=at))), at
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
    playbill, resume_options = found.playbill, ResumeOptions(found.halt, stop_at, replies=found.replies, into=target)
    casting = playbill.casting(Trust(minds or {}, trust), transport_mode)
    ended = complete(put_on(bench.pool, playbill, playbill.pinned(), casting, found.seed, runs, watch, resume_options))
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


class Replay(Struct):
    same: bool
    original: str | None  # its digest; None if it was never sealed
    digest: str
    compared: int  # records of the story
    difference: Difference | None
    result: Result | Stop

    @property
    def rules_changed(self) -> bool:
        return self.result.rules_changed

    def document(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("same", "original", "digest", "compared", "difference")}
        return self.result.document() | own


def replay(
    bench: Workbench,
    run: str | Path,
    runs: str | Path = RUNS,
    watch: Watcher | None = None,
    *,
    transport_mode: str | None = None,
    trust: bool = False,
    minds: Mapping[str, MindLike] | None = None,
) -> Replay:
    """Play the run again on its pinned versions, and compare. A run that crashed is compared as far as it went."""
    ledger = Ledger(run, CATALOG)
    before, stop_at = story_of(ledger), next((one.step for one in ledger.events(Stopped)), None)
    result = repeat(bench, ledger, stop_at, runs, watch, transport_mode, Trust(minds or {}, trust))
    again = Ledger(result.ledger, CATALOG)
    assert again.completion
    after, is_whole = story_of(again), stop_at is not None or any(isinstance(one.event, Judged) for one in before[-1:])
    difference = first_difference(before, after if is_whole else after[: len(before)])
    original = ledger.completion.digest if ledger.completion else None
    return Replay(not difference, original, again.completion.digest, len(before), difference, result)


def repeat(
    bench: Workbench,
    ledger: Ledger,
    stop_at: int | str | None,
    runs: str | Path,
    watch: Watcher | None,
    transport_mode: str | None,
    trust: Trust,
) -> Result | Stop:
    playbill, replies = RunPlan.load(ledger.folder), ledger.folder / REPLIES
    pinned, kept = playbill.pinned(), replies.is_file()
    versions = {name: routine.version.id for name, routine in pinned.routines.items()}
    if versions != ledger.manifest.routines or playbill.episode not in versions:
        cause = f"{ledger.folder / PLAYBILL} does not hold the versions that the ledger pins."
        raise HostFailure("corrupt", f"{cause} Restore the run's own.")
    trust = Trust(trust.given, trust.granted, kept)
    casting = playbill.casting(trust, transport_mode)
    resume_options = ResumeOptions(None, stop_at, playbill.live_turn(trust), replies if kept else None, kept)
    return complete(put_on(bench.pool, playbill, pinned, casting, ledger.manifest.seed, runs, watch, resume_options))
