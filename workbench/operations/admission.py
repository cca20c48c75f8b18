"""The checks before any run: the routine is active, not paused, the one that was expected, and passing."""

from workbench.acceptance.scoring import shortfall
from workbench.errors import Refusal
from workbench.operations.authoring import evaluation_of
from workbench.routines import activation, allowances, records
from workbench.routines.evaluation import Verdict
from workbench.routines.routine import Routine, load_routine
from workbench.routines.standing import standing_of
from workbench.values import short
from workbench.workspace import Workspace

MAX_LOADED = 64


def admit(space: Workspace, name: str, expect: str | None = None) -> Routine:
    """The active, passing version of `name`, ready to run. Raises Refusal."""
    project = space.project
    with space.store.read() as connection:
        standing = standing_of(connection, project.id, name)
        state = standing.state
        standing.check_included()
        if state.paused and standing.received:
            raise Refusal("paused", f"{name} is paused by its owner. Only the owner can resume it.")
        if state.paused or standing.paused_here:
            raise Refusal("paused", f"{name} is paused. `workbench resume {name}` lets it run again.")
        version = state.active_version()
        if expect is not None and not activation.is_expected(connection, state, expect):
            cause = f"{activation.unexpected(state, expect)}, so nothing ran."
            raise Refusal("stale_hint", f"{cause} Read `workbench show {name}` before you try again.")
    routine = space.loaded.get(version) or _load_passing(space, version)
    if new := standing.unaccepted(routine.contract):
        advice = f"To allow that under this project's grants: workbench accept {name} --expect {short(version)}"
        raise Refusal("not_accepted", f"The shared routine {name} asks for {', '.join(new)}. {advice}")
    if not routine.contract.capabilities:
        return routine
    with space.store.read() as connection:
        approval = allowances.limiting_approval(connection, state)
    return routine.limited(approval) if approval else routine


def _load_passing(space: Workspace, version: str) -> Routine:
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
