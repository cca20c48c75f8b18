"""Playing an episode or a whole batch in one container."""

import os
import tempfile
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from gym.batches.aggregate import Aggregate
from gym.batches.dispatch import Planned, play_planned
from gym.batches.folder import BatchFolder
from gym.batches.text import progress_bar
from gym.containers.outside import contain
from gym.episodes.plan import RunPlan
from gym.episodes.plan_file import SavedPlan
from gym.episodes.result import Result
from gym.kernel.run import Watcher
from gym.runner import play_plan
from gym.runs.execute import complete
from gym.runs.folders import RUNS
from sandboxes.containers import MOUNT
from sandboxes.pool import Pool
from workbench import Workbench
from workbench.errors import Refusal


def contained_episode(bench: Workbench, plan: RunPlan, base: str | None, watch: Watcher | None = None) -> Result:
    """Pin the plan's routines on this machine, and play the plan in a container."""
    for spec in plan.specs():
        if spec.needs_host_files:
            cause = f"{spec.label} needs files of this machine, and none enter a container."
            raise Refusal("invalid_input", f"{cause} Use `gym batch --container`, which bundles them.")
    plan = plan.pinned_in(bench)
    RUNS.mkdir(parents=True, exist_ok=True)
    mounted = Path(tempfile.mkdtemp(dir=RUNS.resolve(), prefix="container-"))
    try:
        job = partial(_play_episode, SavedPlan.of(plan), plan.seed, plan.keep_replies, watch)
        result = contain(job, Result, mounted, plan.specs(), base)
    finally:  # keep the ledger even if the run did not finish
        for made in mounted.iterdir():
            made.rename(mounted.with_name(made.name))
        with suppress(OSError):
            mounted.rmdir()
    folder = mounted.with_name(Path(result.ledger).name)
    result.ledger = str(folder)
    if result.report:
        result.report = str(folder / Path(result.report).name)
    if result.fork_report:
        result.fork_report = str(folder / Path(result.fork_report).name)
    result.notes = [*plan.notes, *result.notes]
    result.fidelity.container = True
    return result


def _play_episode(saved: SavedPlan, seed: int, keep_replies: bool, watch: Watcher | None) -> Result:
    plan = replace(saved.restored(seed, {}), runs=MOUNT, keep_replies=keep_replies)
    with closing(Pool()) as pool:
        return complete(play_plan(pool, plan, watch))


def contained_batch(planned: Planned, concurrency: int | None, retry_errors: bool, base: str | None) -> Aggregate:
    planned.most_at_once(concurrency)  # check the limits before the image is built
    folder = planned.folder.path
    inside = replace(planned, folder=BatchFolder(Path(MOUNT)), root=None, infrastructure="container")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        job = partial(_play_batch, inside, concurrency, retry_errors, folder)
        summary = contain(job, Aggregate, folder, planned.bundle.specs, base)
    finally:
        with suppress(OSError):
            folder.rmdir()
    return msgspec.structs.replace(summary, folder=str(folder), report=str(folder / Path(summary.report).name))


def _play_batch(planned: Planned, concurrency: int | None, retry_errors: bool, outside: Path) -> Aggregate:
    os.chdir(MOUNT)  # so that the host's folder is shown in full
    with progress_bar(outside) as watch:
        return play_planned(planned, concurrency, None, retry_errors, watch)
