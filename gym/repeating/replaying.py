"""Repeating a run from its folder alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from gym.checkpoints.playbill import PLAYBILL, REPLIES, Playbill, Trust
from gym.episodes.directing import Direction
from gym.episodes.events import CATALOG, Judged, Stopped
from gym.episodes.result import Result, Stop
from gym.episodes.stories import Difference, first_difference, story_of
from gym.kernel.ledger import Ledger
from gym.kernel.run import Watcher
from gym.playing import put_on
from gym.runs.execution import complete
from gym.runs.folders import RUNS
from resident.minds.specs import MindLike
from workbench import Workbench
from workbench.errors import HostFailure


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
    playbill, replies = Playbill.load(ledger.folder), ledger.folder / REPLIES
    pinned, kept = playbill.pinned(), replies.is_file()
    versions = {name: routine.version.id for name, routine in pinned.routines.items()}
    if versions != ledger.manifest.routines or playbill.episode not in versions:
        cause = f"{ledger.folder / PLAYBILL} does not hold the versions that the ledger pins."
        raise HostFailure("corrupt", f"{cause} Restore the run's own.")
    trust = Trust(trust.given, trust.granted, kept)
    casting = playbill.casting(trust, transport_mode)
    direction = Direction(None, stop_at, playbill.live_turn(trust), replies if kept else None, kept)
    return complete(put_on(bench.pool, playbill, pinned, casting, ledger.manifest.seed, runs, watch, direction))
