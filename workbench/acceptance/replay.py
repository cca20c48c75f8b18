"""Running a version offline on what real runs were given."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from sandboxes.batch import Batch, job
from sandboxes.outcomes import Errored, Outcome, Report
from sandboxes.pool import Pool
from workbench.acceptance.differences import differences
from workbench.base.instants import instant_ms
from workbench.base.json_values import encode
from workbench.capabilities.registry import reads_files
from workbench.errors import reporting_lost_workers
from workbench.fixtures.calls import Answers, Mode, problems
from workbench.fixtures.matching import CallSketch, find_mismatch
from workbench.fixtures.trace import Trace
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine
from workbench.routines.run_history import INTERRUPTED, KeptRun
from workbench.routines.version import Difference

ENDED_BY_HOST = ("denied", "memory", INTERRUPTED)


class Replayed(Struct):
    """The result of repeating one run.

    `same` is whether the outcome agrees with the recorded one. For an error, only the code must agree.
    """

    run: str
    version: str
    same: bool
    outcome: Outcome
    recorded: Outcome
    differences: list[Difference]
    calls: int
    log: Sequence[str]


class RunChange(Struct):
    """One run, replayed on an old version and a new one. `after` is None if the new contract refuses its input."""

    run: str
    before: Replayed
    after: Replayed | None
    calls_dropped: list[CallSketch] = []


def replay_runs(
    pool: Pool, routine: Routine, kept: Sequence[KeptRun], mode: Mode = "exact_calls"
) -> Iterator[Replayed]:
    modes = [mode_for(run.trace, mode) for run in kept]
    jobs = [trace_job(run.trace, used) for run, used in zip(kept, modes, strict=True)]
    with reporting_lost_workers:
        for run, used, report in zip(kept, modes, Batch(pool, routine.program, jobs), strict=True):
            trace = run.trace
            outcome = _outcome(routine, trace, report, used)
            found = differences("outcome", _compared_part(trace.outcome), _compared_part(outcome))
            yield Replayed(
                run.run,
                routine.version.id,
                not found,
                outcome,
                trace.outcome,
                found,
                report.answered,
                report.log,
            )


def calls_dropped(pool: Pool, old: Routine, new: Routine, trace: Trace) -> list[CallSketch]:
    """The recorded calls that `old` makes and `new` does not.

    Under read_only_behavior, two versions can make different calls even if they make the same number.
    """
    if not trace.calls or mode_for(trace, new.task.mode) == "exact_calls":
        return []
    before = Answers(trace.calls, new.task.mode)
    after = Answers(trace.calls, new.task.mode)
    for routine, answers in (old, before), (new, after):
        Invocation(pool, routine, trace.input, instant_ms(trace.now), trace.seed).drive(answers)
    return [CallSketch(call.name, call.input) for request, call in before.asked.items() if request not in after.asked]


def trace_job(trace: Trace, mode: Mode) -> bytes:
    return job(encode(trace.input), instant_ms(trace.now), trace.seed, map(encode, trace.calls), mode == "exact_calls")


def mode_for(trace: Trace, wanted: Mode) -> Mode:
    """The mode in which to replay a trace: `wanted` if its calls are valid in that mode, or else exact_calls."""
    if wanted == "exact_calls":
        return wanted
    reads = {call.name for call in trace.calls if reads_files(call.name)}
    return "exact_calls" if next(problems(trace.calls, wanted, reads), None) else wanted


def _outcome(routine: Routine, trace: Trace, report: Report, mode: Mode) -> Outcome:
    [outcome] = routine.outcomes([report])
    calls_left = mode == "exact_calls" and report.answered < len(trace.calls)
    if outcome is not None and (isinstance(outcome, Errored) or not calls_left):
        return outcome
    mismatch = find_mismatch(report, trace.calls, mode)
    # The host ended the real run at a call that it did not answer, so the trace stops just there.
    if mismatch.expected is None and isinstance(trace.outcome, Errored) and trace.outcome.code in ENDED_BY_HOST:
        return trace.outcome
    return Errored("fixture_mismatch", mismatch.message.replace("the case", "the trace"), routine.place(mismatch.stack))


def _compared_part(outcome: Outcome) -> object:
    return {"status": "error", "code": outcome.code} if isinstance(outcome, Errored) else msgspec.to_builtins(outcome)
