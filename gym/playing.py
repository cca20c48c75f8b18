"""Playing an episode on a project's active routines."""

import asyncio
import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from gym.episodes.fidelity import measure
from gym.episodes.program import episode_spec
from gym.episodes.result import Result
from gym.kernel.ledger import Ledger
from gym.kernel.run import Watcher, execute
from gym.reports.page import write_report
from workbench import HostFailure, Refusal, Workbench
from workbench.values import SAFE_INTEGER

RUNS = Path(".runs/gym")


def play(
    bench: Workbench, episode: str = "footbridge", seed: int = 0, runs: str | Path = RUNS, watch: Watcher | None = None
) -> Result:
    """Play `episode`, and leave its ledger and report in a new folder under `runs`. `watch` sees each record live.

    Raises Refusal before anything happens, or HostFailure, which is no verdict.
    """
    playing = play_async(bench, episode, seed, runs, watch)
    if not _in_event_loop():
        return asyncio.run(playing)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, playing).result()


async def play_async(
    bench: Workbench, episode: str = "footbridge", seed: int = 0, runs: str | Path = RUNS, watch: Watcher | None = None
) -> Result:
    """As `play`, on the running event loop."""
    if type(seed) is not int or not 0 <= seed <= SAFE_INTEGER:
        raise Refusal("invalid_input", f"{seed!r} is not a seed. Give a whole number from 0 to {SAFE_INTEGER}.")
    pinned = bench.pin(episode)
    spec = episode_spec(bench.pool, episode, pinned.routines)
    folder = _new_folder(Path(runs).absolute(), episode)
    judgement, invocation = await execute(spec, seed, folder, watch)
    ledger = Ledger(folder, spec.catalog)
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


def _in_event_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def _new_folder(runs: Path, episode: str) -> Path:
    folder = runs / f"{episode}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        message = (
            f"The run's folder cannot be made under {runs}: {error.strerror}. Work in a folder that you can write."
        )
        raise HostFailure("host_failed", message) from error
    return folder
