"""Restoring the baseline when an automatically improved version fails by its own fault."""

from collections.abc import Sequence

import msgspec

from sandboxes.outcomes import Errored
from workbench.acceptance.replaying import replay
from workbench.capabilities.live import LiveCalls
from workbench.fixtures.calls import CallError
from workbench.fixtures.trace import Trace
from workbench.instants import instant_ms
from workbench.routines import activation, runs
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine, load_routine
from workbench.values import short
from workbench.workspace import Workspace

OWN_FAULTS = {"exception", "invalid_output", "timeout", "memory", "call_limit", "output_limit", "stalled"}


def recover(space: Workspace, routine: Routine, finished: Sequence[runs.Finished]) -> str | None:
    """Look at runs that have just ended, and say so if the baseline was restored."""
    faults = [run for run in finished if isinstance(run.outcome, Errored) and run.outcome.code in OWN_FAULTS]
    if not faults:
        return None
    project = space.project
    with space.store.read() as connection:
        state = activation.find_state(connection, project.id, routine.name)  # a receiver has none
        if not (
            state
            and state.version == routine.version.id
            and activation.activated_by(connection, state) == "improvement"
        ):
            return None
        _, _, version = activation.preceding(connection, state) or (0, "", "")
        baseline = load_routine(connection, version)
    if not (fault := next((run for run in faults if _is_to_blame(space, baseline, run)), None)):
        return None
    code = getattr(fault.outcome, "code", "")
    reason = f"the improved version {short(state.version)} failed in run {short(fault.id)}: {code}"
    with space.store.write() as connection:
        now = activation.state_of(connection, project.id, routine.name)
        if now.activation != state.activation:
            return None
        activation.undo(connection, now, now.version, "recovery", reason)
    return f"Note: {reason}. Its baseline {short(version)} is active again."


def _is_to_blame(space: Workspace, baseline: Routine, run: runs.Finished) -> bool:
    """Only where the baseline copes with the same input and answers, and the error is not a capability's own."""
    if (text := run.trace()) is None:
        return False
    trace, message = msgspec.json.decode(text, type=Trace), getattr(run.outcome, "message", "")
    if any(
        isinstance(call.error, CallError) and call.error.message and call.error.message in message
        for call in trace.calls
    ):
        return False
    mode = baseline.task.mode
    [replayed] = replay(space.pool, baseline, [runs.KeptRun(run.id, baseline.name, baseline.version.id, trace)], mode)
    outcome = replayed.outcome
    if isinstance(outcome, Errored) and outcome.code == "fixture_mismatch":
        if mode == "exact_calls":  # it got further, and asks for the next call
            return True
        # It wants a read that the improvement left out. This mode has only reads, so it can have them live.
        invocation = Invocation(space.pool, baseline, trace.input, instant_ms(trace.now), trace.seed)
        outcome = invocation.drive(LiveCalls(space, invocation, effects=False).perform)
    return not isinstance(outcome, Errored)
