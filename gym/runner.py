"""Playing a plan. Every run of an episode goes through `play_plan`."""

from pathlib import Path
from typing import Any

from gym.episodes.call_journal import StopPoint, StopReached
from gym.episodes.episode import Played, check_episode, check_minds, episode_spec
from gym.episodes.mind_modules import MindModules
from gym.episodes.plan import RunPlan
from gym.episodes.result import Result
from gym.episodes.summary import RunSummary
from gym.kernel.run import Watcher
from gym.reports.pages import write_pages
from gym.runs.execute import Receipt, complete, execute_async
from gym.runs.folders import RUNS
from sandboxes.pool import Pool
from workbench import Workbench
from workbench.errors import Refusal


def play(
    bench: Workbench,
    episode: str = "footbridge",
    seed: int = 0,
    runs: str | Path = RUNS,
    watch: Watcher | None = None,
    **options: Any,
) -> Result:
    """Play `episode`, and write its ledger and report to a new folder under `runs`.

    `watch` is called with each record as it is written. The options are `transport_mode`, `model`, `minds`,
    `token_budget`, `keep_replies` and `min_usable`.

    Raises Refusal before anything happens, or HostFailure if the host fails. In both cases there is no verdict.
    """
    return complete(play_async(bench, episode, seed, runs, watch, **options))


async def play_async(
    bench: Workbench,
    episode: str = "footbridge",
    seed: int = 0,
    runs: str | Path = RUNS,
    watch: Watcher | None = None,
    **options: Any,
) -> Result:
    """Like `play`, but on the running event loop."""
    plan = RunPlan.of(episode, seed, runs, **options).pinned_in(bench)
    return await play_plan(bench.pool, plan, watch)


async def play_plan(
    pool: Pool,
    plan: RunPlan,
    watch: Watcher | None = None,
    *,
    start: StopPoint | None = None,
    summary: RunSummary | None = None,
    modules: MindModules | None = None,
) -> Result:
    """Play the plan from the episode's beginning, or from `start`. It needs no store.

    `summary` is filled in while the ledger is written. With `modules`, Python minds are imported again first. Raises
    Refusal before anything is written, HostFailure, or StopReached if the run reaches the plan's `stop_at`.
    """
    check_episode(plan)
    if modules:
        plan = with_fresh_minds(pool, plan, modules)
    else:
        check_minds(pool, plan)
    summary = summary or RunSummary()
    label = f"{plan.episode}-draft" if plan.draft else plan.episode
    outcome = await execute_async(episode_spec(pool, plan, start, summary), plan.seed, watch, label, plan.into)
    ended = outcome.result()
    if isinstance(ended, StopReached):
        raise ended
    result = _result(plan, ended, summary, outcome.receipt)
    write_pages(result, outcome.receipt.ledger)
    return result


def with_fresh_minds(pool: Pool, plan: RunPlan, modules: MindModules) -> RunPlan:
    """Import and check the plan's minds again, so that they see nothing that an earlier run left in their modules.

    Some modules cannot be imported twice in one process. The returned plan then hosts each resident in a new process.
    """
    modules.forget()
    try:
        check_minds(pool, plan)
        needs_processes = False
    except Refusal:
        modules.restore_first_imports()
        if not modules.have_loaded(plan.specs()):
            check_minds(pool, plan)  # if a second import was not the cause, this raises again
        needs_processes = plan.transport == "inprocess"
    modules.note_loaded(plan.specs())
    return plan.with_transport("stdio") if needs_processes else plan


def _result(plan: RunPlan, played: Played, summary: RunSummary, receipt: Receipt) -> Result:
    assert receipt.completion
    parts = summary.activations.parts.values()
    return Result(
        episode=plan.episode,
        seed=plan.seed,
        draft=plan.draft,
        verdict=played.judgement.verdict,
        checks=played.judgement.checks,
        problem=played.judgement.problem,
        digest=receipt.completion.digest,
        routines={name: routine.version.id for name, routine in plan.final_routines().items()},
        minds=summary.minds,
        scripted=[part.resident for part in parts if part.open and not part.recast],
        replaced=list(plan.replaced),
        notes=list(plan.notes),
        fidelity=summary.fidelity,
        log=played.log,
        ledger=str(receipt.folder),
        report=str(receipt.folder / "report.html"),
        trace=played.invocation.trace(),
        steps=played.steps,
        marks=played.marks,
        fork_report=str(receipt.folder / "fork.html") if summary.has_branches else None,
        min_usable=plan.min_usable,
        rules_changed=plan.rules_changed,
    )
