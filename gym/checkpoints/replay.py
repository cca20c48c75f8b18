"""Playing a run again from its folder, and comparing the two stories."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct

from gym.checkpoints.resume import play_or_stop
from gym.episodes.events import CATALOG, Judged, Stopped
from gym.episodes.mind_modules import borrowed_modules
from gym.episodes.plan import RunPlan, check_trust
from gym.episodes.plan_file import PLAN_FILE, REPLIES, read_plan
from gym.episodes.result import Result, Stop
from gym.episodes.stories import Difference, first_difference, story_of
from gym.episodes.verdict import RULES
from gym.kernel.ledger import Ledger
from gym.kernel.run import Watcher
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
    """Play the run again with its pinned versions, and compare the stories.

    A run that crashed is compared as far as it went.
    """
    given = minds or {}
    ledger = Ledger(run, CATALOG)
    before = story_of(ledger)
    stop_at = next((stopped.step for stopped in ledger.events(Stopped)), None)
    plan = replace(plan_to_repeat(ledger, given), stop_at=stop_at, runs=runs).with_transport(transport_mode)
    check_trust("The run", plan.powers(excluding=given), trust)
    with borrowed_modules(plan.specs()) as modules:
        result = play_or_stop(bench, plan, watch, modules=modules)

    again = Ledger(result.ledger, CATALOG)
    assert again.completion
    after = story_of(again)
    was_judged = bool(before) and isinstance(before[-1].event, Judged)
    if stop_at is None and not was_judged:
        after = after[: len(before)]
    difference = first_difference(before, after)
    original = ledger.completion.digest if ledger.completion else None
    return Replay(not difference, original, again.completion.digest, len(before), difference, result)


def plan_to_repeat(ledger: Ledger, given: Mapping[str, MindLike]) -> RunPlan:
    """Read the run's plan, to play it under the present rules. Models answer from kept replies, if it has any."""
    plan = read_plan(ledger.folder).restored(ledger.manifest.seed, given)
    versions = {name: routine.version.id for name, routine in plan.routines.items()}
    if versions != ledger.manifest.routines or plan.episode not in versions:
        cause = f"{ledger.folder / PLAN_FILE} does not hold the versions that the ledger pins."
        raise HostFailure("corrupt", f"{cause} Restore the run's own.")
    replies = ledger.folder / REPLIES
    if replies.is_file():
        plan = replace(plan, earlier_replies=replies, recall=True)
    return replace(plan, rules=RULES)
