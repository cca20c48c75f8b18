"""Running the active version on fresh input."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from msgspec import Struct

from sandboxes.batch import Batch, job
from sandboxes.outcomes import Outcome
from workbench.capabilities.live import Write
from workbench.documents import MB
from workbench.errors import HostFailure, Refusal
from workbench.fixtures.trace import encode_trace
from workbench.instants import real_now_ms
from workbench.operations.admission import admit
from workbench.operations.live_runs import LiveRuns, RunInProgress, draw, keep_runs
from workbench.operations.recovery import recover
from workbench.routines import runs
from workbench.routines.lost_workers import reporting_lost_workers
from workbench.routines.routine import Routine, input_text
from workbench.workspace import Workspace

# Inputs that run together, under one admission, where a routine has no capability.
GROUP_RUNS = 2000
GROUP_BYTES = 8 * MB


class RunResult(Struct, omit_defaults=True, gc=False):
    run: str
    version: str
    outcome: Outcome
    log: Sequence[str] = ()
    writes: Sequence[Write] = ()  # of a run that did not complete
    note: str | None = None


def run(space: Workspace, name: str, input: Any = None, expect: str | None = None) -> RunResult:
    """Run the active version with the project's grants. With `expect`, refuse unless that version is the active one."""
    routine = admit(space, name, expect)
    with RunInProgress(space, routine, input) as running:
        outcome = running.drive()
        note = _recover(space, routine, [running.record()]) or running.note
    return RunResult(running.id, routine.version.id, outcome, running.invocation.log, running.writes_to_report(), note)


def run_each(
    space: Workspace, name: str, inputs: Iterable[Any], expect: str | None = None
) -> Iterator[RunResult | Refusal]:
    """One result or one refusal for each input, in order. An input that is itself a Refusal is passed through."""
    pending = iter(inputs)
    for first in pending:
        try:
            routine = admit(space, name, expect)
            if routine.contract.capabilities:
                yield run(space, name, first, expect)
            else:
                yield from _run_group(space, routine, _take_group(chain([first], pending)))
        except Refusal as refusal:
            yield refusal


def _take_group(inputs: Iterator[Any]) -> list[bytes | Refusal]:
    texts, size = [], 0
    for text in map(input_text, islice(inputs, GROUP_RUNS)):
        texts.append(text)
        if isinstance(text, bytes) and (size := size + len(text)) > GROUP_BYTES:
            break
    return texts


def _run_group(space: Workspace, routine: Routine, texts: list[bytes | Refusal]) -> Iterator[RunResult | Refusal]:
    """Without capabilities a run needs nothing from the host, so many can go to the workers in one message."""
    checked = routine.checked_inputs(texts)
    results = _run_together(space, routine, [text for text in checked if isinstance(text, bytes)])
    return (text if isinstance(text, Refusal) else next(results) for text in checked)


def _run_together(space: Workspace, routine: Routine, texts: list[bytes]) -> Iterator[RunResult]:
    space.resource(LiveRuns).check_open(space)
    now, started = real_now_ms(), [(text, *draw()) for text in texts]
    unreported = iter(started)
    with reporting_lost_workers:
        for reports in Batch(space.pool, routine.program, [job(text, now, seed) for text, _, seed in started]).parts(
            GROUP_BYTES
        ):
            results, finished = [], []
            for report, outcome, (text, run_id, seed) in zip(
                reports, routine.outcomes(reports), unreported, strict=False
            ):
                assert outcome is not None, "every call is undeclared"
                trace = partial(encode_trace, text, now, seed, (), outcome, report.log)
                finished.append(runs.Finished(run_id, now, outcome, trace))
                results.append(RunResult(run_id, routine.version.id, outcome, report.log))
            not_kept = keep_runs(space, routine, finished)
            if note := _recover(space, routine, finished) or not_kept:
                results[-1].note = note
            yield from results


def _recover(space: Workspace, routine: Routine, finished: list[runs.Finished]) -> str | None:
    """Say so if one of the runs brought a baseline back. A failure here must not cost the runs their results."""
    try:
        return recover(space, routine, finished)
    except HostFailure as failure:
        return f"Note: it could not be checked whether a baseline should be restored. {failure.message}"
