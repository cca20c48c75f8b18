"""Playing an episode on a project's active routines."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypedDict, Unpack

from gym.checkpoints.file import write_checkpoint
from gym.episodes.call_journal import ResumeOptions, StopPoint
from gym.episodes.episode import episode_spec
from gym.episodes.events import BranchClosed
from gym.episodes.plan import RunPlan
from gym.episodes.result import Result, Stop
from gym.episodes.summary import measure
from gym.episodes.verdict import RULES
from gym.kernel.ledger import Ledger
from gym.kernel.run import Watcher
from gym.participants.casting import Casting
from gym.reports.pages import unsaved, write_branches_page, write_report
from gym.runs.execute import check_seed, complete, execute_async
from gym.runs.folders import RUNS
from gym.runs.spec import Cluster
from resident.defaults import DEFAULT_MIN_USABLE, DEFAULT_TOKENS
from resident.minds.specs import Labels, MindLike
from sandboxes.pool import Pool
from workbench import Workbench
from workbench.base.instants import instant_text
from workbench.operations.pins import Pinned


class Options(TypedDict, total=False):
    transport_mode: str  # inprocess, stdio or loopback
    model: str | None  # plays every part that is open to recasting
    minds: Mapping[str, MindLike]  # by the resident's name
    token_budget: int
    keep_replies: bool  # in a private file, so that the run replays without its models
    min_usable: float  # the share of a mind's turns that must give a usable decision


def casting_of(options: Options) -> Casting:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}. There are: {', '.join(Options.__annotations__)}.")
    transport, budget = options.get("transport_mode", "inprocess"), options.get("token_budget", DEFAULT_TOKENS)
    keep_replies, min_usable = options.get("keep_replies", False), options.get("min_usable", DEFAULT_MIN_USABLE)
    casting = Casting.of(options.get("model"), options.get("minds", {}), transport, budget, keep_replies, min_usable)
    labels = Labels()
    minds = {name: labels.add(spec) for name, spec in casting.minds.items()}
    return replace(casting, minds=minds, everyone=casting.everyone and labels.add(casting.everyone))


def play(
    bench: Workbench,
    episode: str = "footbridge",
    seed: int = 0,
    runs: str | Path = RUNS,
    watch: Watcher | None = None,
    **options: Unpack[Options],
) -> Result:
    """Play `episode`, and leave its ledger and report in a new folder under `runs`. `watch` sees each record live.

    Raises Refusal before anything happens, or HostFailure, which is no verdict.
    """
    return complete(play_async(bench, episode, seed, runs, watch, **options))


async def play_async(
    bench: Workbench,
    episode: str = "footbridge",
    seed: int = 0,
    runs: str | Path = RUNS,
    watch: Watcher | None = None,
    **options: Unpack[Options],
) -> Result:
    """As `play`, on the running event loop."""
    check_seed(seed)
    casting = casting_of(options)
    return await play_pinned(bench.pool, bench.pin(episode, *casting.routines), episode, casting, seed, runs, watch)


async def play_pinned(
    pool: Pool,
    pinned: Pinned,
    episode: str,
    casting: Casting,
    seed: int = 0,
    runs: str | Path = RUNS,
    watch: Watcher | None = None,
    draft: bool = False,
) -> Result:
    """It needs no store."""
    result = await put_on(pool, RunPlan.of(episode, draft, pinned, casting), pinned, casting, seed, runs, watch)
    assert isinstance(result, Result)
    return result


async def put_on(
    pool: Pool,
    playbill: RunPlan,
    pinned: Pinned,
    casting: Casting,
    seed: int,
    runs: str | Path,
    watch: Watcher | None,
    resume_options: ResumeOptions = ResumeOptions(),  # noqa: B008
) -> Result | Stop:
    """`pinned`, `casting` and the direction's turn are what `playbill` records."""
    episode, draft, rules_changed = playbill.episode, playbill.draft, playbill.rules != RULES
    playbill = playbill.for_new_run(from_start=resume_options.start is None)
    cluster = Cluster(runs, None, "loopback" if casting.transport == "loopback" else "inprocess")
    prepare = partial(playbill.save, resume_options=resume_options, keep_replies=casting.keep_replies)
    spec = episode_spec(pool, episode, pinned.routines, cluster, casting, draft, resume_options, prepare)
    outcome = await execute_async(spec, seed, watch, f"{episode}-draft" if draft else episode, resume_options.into)
    ended, folder, ledger = outcome.result(), outcome.receipt.folder, outcome.receipt.ledger
    if isinstance(ended, StopPoint):
        file, sealed = write_checkpoint(folder, playbill, seed, ended)
        now = instant_text(ended.snapshot.now_ms)
        return Stop(episode, seed, len(ended.journal), now, str(file), sealed, str(folder), rules_changed)
    assert ledger.completion
    judgement, invocation, log, steps, marks, parts = ended
    swapped = resume_options.turn.routines if resume_options.turn else {}
    fidelity = measure(ledger)
    has_branches = fidelity.restores > 0 and any(ledger.events(BranchClosed))
    result = Result(
        episode=episode,
        seed=seed,
        draft=draft,
        verdict=judgement.verdict,
        checks=judgement.checks,
        problem=judgement.problem,
        digest=ledger.completion.digest,
        routines=ledger.manifest.routines | {name: routine.version.id for name, routine in swapped.items()},
        minds={part.resident: part.mind for part in parts},
        scripted=[part.resident for part in parts if part.open and not part.recast],
        replaced=pinned.replaced,
        notes=list(pinned.notes),
        fidelity=fidelity,
        log=log,
        ledger=str(folder),
        report=str(folder / "report.html"),
        trace=invocation.trace(),
        steps=steps,
        marks=marks,
        fork_report=str(folder / "fork.html") if has_branches else None,
        min_usable=casting.min_usable,
        rules_changed=rules_changed,
    )
    _write_pages(result, ledger)
    return result


def _write_pages(result: Result, ledger: Ledger) -> None:
    try:
        write_report(result, ledger)
    except OSError as error:
        result.notes.append(unsaved(str(result.report), error))
        result.report = None
    if result.fork_report:
        try:
            write_branches_page(result, ledger)
        except OSError as error:
            result.notes.append(unsaved(result.fork_report, error))
            result.fork_report = None
