"""Playing an episode on a project's active routines."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict, Unpack

from gym.episodes.fidelity import measure
from gym.episodes.program import episode_spec
from gym.episodes.result import Result
from gym.kernel.run import Watcher
from gym.reports.page import write_report
from gym.residents.casting import Casting
from gym.residents.events import Cast
from gym.runs.execution import check_seed, complete, execute_async
from gym.runs.spec import RUNS, Cluster
from resident.budget import DEFAULT_TOKENS
from resident.minds.specs import MindLike
from sandboxes.pool import Pool
from workbench import Workbench
from workbench.operations.releasing import Pinned


class Options(TypedDict, total=False):
    transport_mode: str  # inprocess, stdio or loopback
    model: str | None  # plays every part that is open to recasting
    minds: Mapping[str, MindLike]  # by the resident's name
    token_budget: int


def casting_of(options: Options) -> Casting:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}. There are: {', '.join(Options.__annotations__)}.")
    transport, budget = options.get("transport_mode", "inprocess"), options.get("token_budget", DEFAULT_TOKENS)
    return Casting.of(options.get("model"), options.get("minds", {}), transport, budget)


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
    cluster = Cluster(runs, None, "loopback" if casting.transport == "loopback" else "inprocess")
    spec = episode_spec(pool, episode, pinned.routines, cluster, casting, draft)
    outcome = await execute_async(spec, seed, watch, f"{episode}-draft" if draft else episode)
    (judgement, invocation), folder, ledger = outcome.result(), outcome.receipt.folder, outcome.receipt.ledger
    assert ledger.completion
    parts = list(ledger.events(Cast))
    result = Result(
        episode=episode,
        seed=seed,
        draft=draft,
        verdict=judgement.verdict,
        checks=judgement.checks,
        problem=judgement.problem,
        digest=ledger.completion.digest,
        routines=ledger.manifest.routines,
        minds={part.resident: part.mind for part in parts},
        scripted=[part.resident for part in parts if part.open and not part.recast],
        replaced=pinned.replaced,
        notes=pinned.notes,
        fidelity=measure(ledger),
        log=invocation.log,
        ledger=str(folder),
        report=str(folder / "report.html"),
        trace=invocation.trace(),
    )
    write_report(result, ledger)
    return result
