"""Restoring the baseline when an automatically improved version fails by its own fault."""

from collections.abc import Sequence

import msgspec

from sandboxes.outcomes import Errored
from workbench.acceptance.replaying import replay
from workbench.fixtures.trace import Trace
from workbench.routines import activation, runs
from workbench.routines.routine import Routine, load_routine
from workbench.values import short
from workbench.workspace import Workspace

OWN_FAULTS = {"exception", "invalid_output", "timeout", "memory", "call_limit", "output_limit", "stalled"}


def recover(space: Workspace, routine: Routine, finished: Sequence[runs.Finished]) -> str | None:
    """Look at runs that have just ended, and say so if the baseline was restored."""
    faults = [
        run
        for run in finished
        if isinstance(run.outcome, Errored) and run.outcome.code in OWN_FAULTS and not run.let_down
    ]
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
    if not (fault := next((run for run in faults if not _fails_too(space, baseline, run)), None)):
        return None
    code = getattr(fault.outcome, "code", "")
    reason = f"the improved version {short(state.version)} failed in run {short(fault.id)}: {code}"
    with space.store.write() as connection:
        now = activation.state_of(connection, project.id, routine.name)
        if now.activation != state.activation:
            return None
        activation.undo(connection, now, now.version, "recovery", reason)
    return f"Note: {reason}. Its baseline {short(version)} is active again."


def _fails_too(space: Workspace, baseline: Routine, run: runs.Finished) -> bool:
    """Then the input or a service's answer is to blame, and not the improvement."""
    if (trace := run.trace()) is None:
        return False
    kept = runs.KeptRun(run.id, baseline.name, baseline.version.id, msgspec.json.decode(trace, type=Trace))
    [replayed] = replay(space.pool, baseline, [kept], baseline.task.mode)
    return isinstance(replayed.outcome, Errored) and replayed.outcome.code in OWN_FAULTS
