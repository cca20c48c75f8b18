"""Playing an episode on a project's active routines."""

from pathlib import Path

from gym.episodes.fidelity import measure
from gym.episodes.program import episode_spec
from gym.episodes.result import Result
from gym.kernel.run import Watcher
from gym.reports.page import write_report
from gym.runs.execution import check_seed, complete, execute_async
from gym.runs.spec import RUNS, Cluster
from workbench import Workbench


def play(
    bench: Workbench, episode: str = "footbridge", seed: int = 0, runs: str | Path = RUNS, watch: Watcher | None = None
) -> Result:
    """Play `episode`, and leave its ledger and report in a new folder under `runs`. `watch` sees each record live.

    Raises Refusal before anything happens, or HostFailure, which is no verdict.
    """
    return complete(play_async(bench, episode, seed, runs, watch))


async def play_async(
    bench: Workbench, episode: str = "footbridge", seed: int = 0, runs: str | Path = RUNS, watch: Watcher | None = None
) -> Result:
    """As `play`, on the running event loop."""
    check_seed(seed)
    pinned = bench.pin(episode)
    spec = episode_spec(bench.pool, episode, pinned.routines, Cluster(runs, plan=None))
    outcome = await execute_async(spec, seed, watch, episode)
    (judgement, invocation), folder, ledger = outcome.result(), outcome.receipt.folder, outcome.receipt.ledger
    assert ledger.completion
    result = Result(
        episode=episode,
        seed=seed,
        verdict=judgement.verdict,
        checks=judgement.checks,
        problem=judgement.problem,
        digest=ledger.completion.digest,
        routines=ledger.manifest.routines,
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
