"""Executing a spec. However a run ends, its child processes are stopped, and then its ledger is sealed if possible."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from engine.protocol.events import Event
from gym.kernel import events
from gym.kernel.events import Catalog
from gym.kernel.ledger import Completion, Ledger, LedgerWriter, Manifest, story_tags
from gym.kernel.run import START_MS, Run, Watcher, check_seed
from gym.runs.folders import new_folder
from gym.runs.society import Society
from gym.runs.spec import RunSpec
from sandboxes.interrupts import run_async
from workbench.base.instants import instant_text
from workbench.errors import HostFailure

T = TypeVar("T")


@dataclass(frozen=True)
class Receipt:
    """Where a run's ledger is. `completion` is None if the ledger could not be sealed."""

    folder: Path
    completion: Completion | None
    catalog: Catalog

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.folder, self.catalog)


@dataclass(frozen=True)
class ProgramFinished(Generic[T]):
    """The program returned a `value` or raised an `error`, and the gym itself did not fail."""

    receipt: Receipt
    value: T | None = None
    error: Exception | None = None

    def result(self) -> T:
        if self.error:
            raise self.error
        return cast("T", self.value)


@dataclass(frozen=True)
class ClusterLost:
    """The gym itself failed, so the run says nothing about its program."""

    receipt: Receipt
    cause: Exception

    def result(self) -> Any:
        raise self.cause


def execute(
    spec: RunSpec[T], seed: int = 0, watch: Watcher | None = None, name: str | None = None
) -> ProgramFinished[T] | ClusterLost:
    """Run the spec's program, and return how it ended.

    `watch` is called with each record as it is written. The name of the run's folder begins with `name`. Errors are
    raised only before the ledger exists; later ones are returned. KeyboardInterrupt is raised after the ledger is
    sealed.
    """
    return complete(execute_async(spec, seed, watch, name))


async def execute_async(
    spec: RunSpec[T], seed: int = 0, watch: Watcher | None = None, name: str | None = None, into: Path | None = None
) -> ProgramFinished[T] | ClusterLost:
    """Like `execute`, but on the running event loop. `into` names the run's folder, in place of a new one."""
    check_seed(seed)
    label = name or spec.id.partition("/")[0]
    folder = into.absolute() if into else new_folder(spec.cluster.runs, label)
    catalog = spec.catalog
    manifest = Manifest(spec.id, seed, instant_text(START_MS), dict(spec.routines), story_tags(catalog))
    with closing(LedgerWriter(folder, manifest, catalog)) as ledger:
        run = Run(seed, ledger, spec.max_steps)
        if watch:
            run.watchers.append(watch)
        completion = value = error = lost = None
        ending: Event = events.ProgramInterrupted()
        try:
            async with run.scope:
                society = await _set_up(spec, run)
                try:
                    value = await spec.program(society)
                except HostFailure:
                    raise
                except Exception as raised:
                    error = raised
            ending = events.ProgramFailed(cause=type(error).__name__) if error else events.ProgramSucceeded()
        except Exception as raised:
            lost = raised
            ending = events.HarnessFailed(cause=getattr(raised, "code", type(raised).__name__))
        finally:
            with suppress(HostFailure):
                ledger.append(run.clock(), ending)
                completion = ledger.seal()
    receipt = Receipt(folder, completion, catalog)
    cause = ledger.failure or lost
    if cause:
        return ClusterLost(receipt, cause)
    return ProgramFinished(receipt, value, error)


async def _set_up(spec: RunSpec[Any], run: Run) -> Society:
    run.emit(events.RunStarted(spec=spec.id))
    society = Society(run, spec.own_events, spec.cluster.transport)
    if spec.cluster.plan:
        await society.lay_out(spec.cluster.plan)
        await society.agents.start(spec.agents)
    return society


def complete(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` from synchronous code, also under a running event loop, as in a notebook. SIGTERM acts as Ctrl-C."""
    if _in_event_loop():
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return run_async(work)


def _in_event_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False
