"""One episode in a container, on the host's pinned versions."""

import tempfile
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gym.checkpoints.playbill import Playbill
from gym.containers.outside import contain
from gym.episodes.result import Result
from gym.kernel.run import Watcher
from gym.playing import play_pinned
from gym.residents.casting import Casting
from gym.runs.execution import check_seed, complete
from gym.runs.folders import RUNS
from resident.minds.specs import ProcessSpec, PythonSpec
from sandboxes.containers import MOUNT
from sandboxes.pool import Pool
from workbench import Workbench
from workbench.errors import Refusal


def play_contained(
    bench: Workbench, episode: str, casting: Casting, seed: int, base: str | None, watch: Watcher | None = None
) -> Result:
    check_seed(seed)
    if own := next((spec for spec in casting.specs if isinstance(spec, PythonSpec | ProcessSpec)), None):
        advice = "Use `gym batch --container`, which bundles them."
        raise Refusal("invalid_input", f"{own.label} needs files of this machine, and none enter a container. {advice}")
    pinned = bench.pin(episode, *casting.routines)
    RUNS.mkdir(parents=True, exist_ok=True)
    mounted = Path(tempfile.mkdtemp(dir=RUNS.resolve(), prefix="container-"))
    try:
        job = partial(_play, Playbill.of(episode, False, pinned, casting), casting, seed, watch)
        result = contain(job, Result, mounted, casting.specs, base)
    finally:  # the ledger of a run that broke off is kept too
        for made in mounted.iterdir():
            made.rename(mounted.with_name(made.name))
        with suppress(OSError):
            mounted.rmdir()
    folder = mounted.with_name(Path(result.ledger).name)
    report, fork_report = (page and str(folder / Path(page).name) for page in (result.report, result.fork_report))
    result.fidelity.container = True
    return replace(
        result, notes=pinned.notes + result.notes, ledger=str(folder), report=report, fork_report=fork_report
    )


def _play(playbill: Playbill, casting: Casting, seed: int, watch: Watcher | None) -> Result:
    with closing(Pool()) as pool:
        return complete(play_pinned(pool, playbill.pinned(), playbill.episode, casting, seed, MOUNT, watch))
