"""Running the active version: the checks before a run, the run, and recovery after it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import msgspec
from msgspec import Struct

from sandboxes.batch import Batch, job
from sandboxes.outcomes import Errored, Outcome
from workbench.acceptance.judge import shortfall
from workbench.acceptance.replay import replay_runs
from workbench.base.documents import MB
from workbench.base.instants import instant_ms, real_now_ms
from workbench.base.json_values import short
from workbench.capabilities.live_calls import LiveCalls, Write
from workbench.capabilities.permissions import NOT_ACCEPTED
from workbench.errors import HostFailure, Refusal, reporting_lost_workers
from workbench.fixtures.calls import CallError
from workbench.fixtures.trace import Trace, encode_trace
from workbench.operations.agent_limits import check_not_held_out
from workbench.operations.live_runs import LiveRuns, RunInProgress, draw, keep_runs
from workbench.operations.registry import Expect, Remote, Text, operation
from workbench.operations.versions import evaluation_of
from workbench.routines import activation, allowances, records, run_history
from workbench.routines.activation import view_of
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine, input_text, load_routine
from workbench.routines.version import Verdict
from workbench.workspace import Workspace

MAX_LOADED = 64
# For a routine without capabilities, this many inputs run together, and the active version is checked once for them.
GROUP_RUNS = 2000
GROUP_BYTES = 8 * MB
ROUTINE_ERRORS = {"exception", "invalid_output", "timeout", "memory", "call_limit", "output_limit", "stalled"}


@operation()
def admit(space: Workspace, name: str, expect: str | None = None) -> Routine:
    """The active, passing version of `name`, ready to run. Raises Refusal if it may not run."""
    project = space.project
    with space.store.read() as connection:
        view = view_of(connection, project.id, name)
        state = view.state
        view.check_included()
        if state.paused and view.received:
            raise Refusal("paused", f"{name} is paused by its owner. Only the owner can resume it.")
        if state.paused or view.paused_here:
            raise Refusal("paused", f"{name} is paused. `workbench resume {name}` lets it run again.")
        version = state.active_version()
        if expect is not None and not activation.is_expected(connection, state, expect):
            cause = f"{activation.unexpected(state, expect)}, so nothing ran."
            raise Refusal("stale_hint", f"{cause} Read `workbench show {name}` before you try again.")
    routine = space.loaded.get(version) or _load_passing(space, version)
    check_not_held_out(space, routine)
    if new := view.unaccepted(routine.contract):
        advice = f"To allow that under this project's grants: workbench accept {name} --expect {short(version)}"
        raise Refusal("not_accepted", f"The shared routine {name} asks for {', '.join(new)}. {advice}")
    if not routine.contract.capabilities:
        return routine
    with space.store.read() as connection:
        approval = allowances.limiting_approval(connection, state)
    return routine.limited(approval) if approval else routine


def _load_passing(space: Workspace, version: str) -> Routine:
    """Load a version, and remember it for later runs. Raises Refusal unless it passes on this engine."""
    with space.store.read() as connection:
        routine = load_routine(connection, version)
        verdict = records.load_evaluation(connection, version, Verdict)
    # After an engine upgrade there is no verdict yet, and a failure may not be final.
    if not (verdict and verdict.passed):
        verdict = evaluation_of(space, routine)
    if not verdict.passed:
        advice = f"`workbench evaluate {short(version)}` shows how. Push a repair."
        raise Refusal("not_passing", f"The active version of {routine.name} fails its cases on this engine. {advice}")
    if weak := shortfall(routine, verdict):
        advice = f"`workbench audit {short(version)}` shows what to add. Then push it again."
        raise Refusal("weak_cases", f"The active version of {routine.name} passes, but {weak}. {advice}")
    if len(space.loaded) >= MAX_LOADED:
        space.loaded.clear()
    space.loaded[version] = routine
    return routine


class RunResult(Struct, omit_defaults=True, gc=False):
    run: str
    version: str
    outcome: Outcome
    log: Sequence[str] = ()
    writes: Sequence[Write] = ()  # of a run that did not complete
    note: str | None = None


@operation(remote="run", scope="run")
def run(space: Workspace, name: Remote[Text], input: Remote[Any] = None, expect: Expect = None) -> RunResult:
    """Run a routine's active version. If it is not `expect`, nothing runs: read the new hint, then retry."""
    routine = admit(space, name, expect)
    with RunInProgress(space, routine, input) as running:
        outcome = running.drive()
        note = _try_recovery(space, routine, [running.record()]) or running.note
    return RunResult(running.id, routine.version.id, outcome, running.invocation.log, running.writes_to_report(), note)


@operation()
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
    """The next inputs as JSON, up to the limits of a group."""
    texts = []
    size = 0
    for text in map(input_text, islice(inputs, GROUP_RUNS)):
        texts.append(text)
        if isinstance(text, bytes):
            size += len(text)
            if size > GROUP_BYTES:
                break
    return texts


def _run_group(space: Workspace, routine: Routine, texts: list[bytes | Refusal]) -> Iterator[RunResult | Refusal]:
    """Run many inputs with one message to the workers. The routine has no capability, so it makes no call."""
    checked = routine.checked_inputs(texts)
    results = _run_together(space, routine, [text for text in checked if isinstance(text, bytes)])
    return (text if isinstance(text, Refusal) else next(results) for text in checked)


def _run_together(space: Workspace, routine: Routine, texts: list[bytes]) -> Iterator[RunResult]:
    space.resource(LiveRuns).check_open(space)
    now = real_now_ms()
    started = [(text, *draw()) for text in texts]
    jobs = [job(text, now, seed) for text, _, seed in started]
    unreported = iter(started)
    with reporting_lost_workers:
        for reports in Batch(space.pool, routine.program, jobs).parts(GROUP_BYTES):
            outcomes = routine.outcomes(reports)
            results = []
            finished = []
            for report, outcome, (text, run_id, seed) in zip(reports, outcomes, unreported, strict=False):
                assert outcome is not None, "every call is undeclared"
                trace = partial(encode_trace, text, now, seed, (), outcome, report.log)
                finished.append(run_history.Finished(run_id, now, outcome, trace))
                results.append(RunResult(run_id, routine.version.id, outcome, report.log))
            not_kept = keep_runs(space, routine, finished)
            note = _try_recovery(space, routine, finished) or not_kept
            if note:
                results[-1].note = note
            yield from results


def _try_recovery(space: Workspace, routine: Routine, finished: list[run_history.Finished]) -> str | None:
    """As `_recover`, but a failure of the host becomes a note, so that the runs' results are not lost."""
    try:
        return _recover(space, routine, finished)
    except HostFailure as failure:
        return f"Note: it could not be checked whether a baseline should be restored. {failure.message}"


def _recover(space: Workspace, routine: Routine, finished: Sequence[run_history.Finished]) -> str | None:
    """If an improved version failed where its baseline would not, restore the baseline and return a note of that."""
    faults = [run for run in finished if _is_routine_error(run.outcome) or _is_not_accepted(run.outcome)]
    if not faults:
        return None
    project = space.project
    with space.store.read() as connection:
        state = activation.find_state(connection, project.id, routine.name)  # a receiver has none
        if state is None or state.version != routine.version.id:
            return None
        if activation.activated_by(connection, state) != "improvement":
            return None
        _, _, version = activation.preceding(connection, state) or (0, "", "")
        baseline = load_routine(connection, version)
    fault = next((run for run in faults if _baseline_does_better(space, baseline, run)), None)
    if fault is None:
        return None
    code = getattr(fault.outcome, "code", "")
    reason = f"the improved version {short(state.version)} failed in run {short(fault.id)}: {code}"
    with space.store.write() as connection:
        now = activation.state_of(connection, project.id, routine.name)
        if now.activation != state.activation:
            return None
        activation.undo(connection, now, now.version, "recovery", reason)
    return f"Note: {reason}. Its baseline {short(version)} is active again."


def _is_routine_error(outcome: Outcome) -> bool:
    return isinstance(outcome, Errored) and outcome.code in ROUTINE_ERRORS


def _is_not_accepted(outcome: Outcome) -> bool:
    """Whether a call was denied because no person accepted it. The baseline may be allowed to make that call."""
    return isinstance(outcome, Errored) and outcome.code == "denied" and outcome.message.startswith(NOT_ACCEPTED)


def _baseline_does_better(space: Workspace, baseline: Routine, run: run_history.Finished) -> bool:
    """Whether the baseline gives no error for the same input and answers. A capability's own error does not count."""
    if _is_not_accepted(run.outcome):
        return True
    text = run.trace()
    if text is None:
        return False
    trace = msgspec.json.decode(text, type=Trace)
    message = getattr(run.outcome, "message", "")
    for call in trace.calls:
        if isinstance(call.error, CallError) and call.error.message and call.error.message in message:
            return False
    mode = baseline.task.mode
    kept = run_history.KeptRun(run.id, baseline.name, baseline.version.id, trace)
    [replayed] = replay_runs(space.pool, baseline, [kept], mode)
    outcome = replayed.outcome
    if isinstance(outcome, Errored) and outcome.code == "fixture_mismatch":
        if mode == "exact_calls":  # the baseline got further, and asks for the next call
            return True
        # The baseline needs a read that the improvement left out. This mode has only reads, so a live run is safe.
        invocation = Invocation(space.pool, baseline, trace.input, instant_ms(trace.now), trace.seed)
        outcome = invocation.drive(LiveCalls(space, invocation, effects=False).perform)
    return not isinstance(outcome, Errored)
