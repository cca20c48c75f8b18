"""What an agent may not do or see. Nothing that it does widens what a routine can reach."""

from msgspec.structs import replace
from sqlalchemy import Connection, select

from sandboxes.outcomes import Errored
from workbench.acceptance.task_changes import demand, weakenings
from workbench.base.json_values import encode, short
from workbench.capabilities.registry import reads_files
from workbench.errors import Refusal
from workbench.routines import activation, allowances, records
from workbench.routines.activation import State
from workbench.routines.bundled import HELD_OUT
from workbench.routines.routine import Routine, load_routine
from workbench.routines.task import Contract, Requirements, Task, kind_of
from workbench.routines.version import CaseResult, Evaluation
from workbench.store.tables import events
from workbench.workspace import Workspace


def as_interpretation(case: object) -> object:
    """Label a case's document as an agent's own. Anything that is no object is left for validation to refuse."""
    return {**case, "origin": "interpretation", "withheld": False} if isinstance(case, dict) else case


def as_interpretations(space: Workspace, asked: Requirements) -> None:
    """Label the cases as an agent's own. A case that is visible in the active task keeps its origin."""
    project = space.ensure_project()
    with space.store.read() as connection:
        state = activation.find_state(connection, project.id, asked.contract.name)
        active = records.load_task(connection, state.task).cases if state and state.task else []
    origins = {demand(case): case.origin for case in active if not case.withheld}
    for case in asked.cases:
        case.origin = "interpretation"
        if origins:  # `demand` is slow for a large task
            case.origin = origins.get(demand(case), "interpretation")
        case.withheld = False


def check_not_held_out(space: Workspace, routine: Routine) -> None:
    """Raises Refusal if an agent asks for a held-out episode, or for a routine that imports a held-out module.

    An agent that has read one can no longer be tested on it.
    """
    if space.actor == "agent":
        _refuse_held_out(routine)


def check_version_not_held_out(space: Workspace, connection: Connection, version: str | None) -> None:
    """As `check_not_held_out`, for a version that is not loaded yet."""
    if version and space.actor == "agent":
        _refuse_held_out(load_routine(connection, version))


def _refuse_held_out(routine: Routine) -> None:
    is_named = kind_of(routine.contract) == "episode" and routine.name.endswith(HELD_OUT)
    imports = routine.version.code.source_map["sources"]
    if is_named or any(name.startswith("workbench:") and name.endswith(f"{HELD_OUT}.ts") for name in imports):
        advice = "Work with its training episode instead."
        raise Refusal("needs_person", f"{routine.name} is held out, so only a person can read or run it. {advice}")


def redacted(evaluation: Evaluation) -> Evaluation:
    """Hide everything about the withheld cases except whether each passed."""
    hidden = Errored("withheld", "This case is withheld. Implement the general rule that the others show.")
    evaluation.cases = [
        CaseResult("(withheld)", case.passed, hidden, withheld=True) if case.withheld else case
        for case in evaluation.cases
    ]
    return evaluation


def probe(space: Workspace, name: str, what: str, version: str | None = None) -> None:
    """Count one probe. Raises Refusal if none is left.

    Call it before the withheld cases are used, since even the time that an answer takes can reveal something.
    """
    project = space.project
    with space.store.write() as connection:
        allowances.spend(connection, project.id, name, what, version)


def probe_contract(space: Workspace, old: Contract, new: Contract) -> None:
    """Count a probe for checking the withheld cases against a new contract, unless the change cannot reject one."""
    harmless = replace(old, description=new.description, capabilities=sorted({*old.capabilities, *new.capabilities}))
    if encode(new) != encode(harmless):  # as JSON, since in Python true equals 1
        probe(space, old.name, "a changed contract was checked")


def _asks_less(old: Task, new: Task) -> bool:
    """Whether the new task drops or weakens a case.

    A withheld case must stay withheld. If a visible copy counted, an agent could test its guesses without a probe.
    """
    hidden = {demand(case) for case in new.cases if case.withheld}
    dropped = any(case.withheld and demand(case) not in hidden for case in old.cases)
    return dropped or bool(weakenings(old.visible(), new.visible()))


def _needs_person(cause: str, command: str) -> Refusal:
    return Refusal("needs_person", f"{cause} Ask a person to look at it, and to run: {command}")


def check_activation(connection: Connection, state: State, routine: Routine) -> None:
    """Raises Refusal if an agent may not make `routine` active."""
    if state.version:
        _refuse_held_out(load_routine(connection, state.version))
    expect = f" --expect {short(state.version)}" if state.version else ""
    command = f"workbench activate {short(routine.version.id)}{expect}"
    if routine.task.id != state.task and activation.awaits_review(connection, state, routine.task.id):
        if activation.staged_version(connection, state) == routine.version.id:
            command = f"workbench apply {state.name}{expect}"
        raise _needs_person("That version's task was staged as a revision, and never applied.", command)
    if activation.undone_by(connection, state, routine.version.id) not in (None, "agent"):
        raise _needs_person("That version was undone.", command)
    active = records.load_task(connection, state.task) if state.task else None
    if active and _asks_less(active, routine.task):
        listed = "; ".join(weakenings(active.visible(), routine.task.visible())[:20]) or "a withheld case was dropped"
        advice = "Repair the source instead, or prepare with `extend`, which keeps every case."
        raise Refusal("cases_changed", f"The new task asks less of {state.name}: {listed}. {advice}")
    _check_no_new_capabilities(active, routine.task, command)


def check_undo(connection: Connection, state: State) -> None:
    """Raises Refusal if an agent may not undo the active version."""
    if not state.task:
        return
    command = f"workbench undo {state.name} --expect {short(state.version)}"
    active = records.load_task(connection, state.task)
    before = activation.preceding(connection, state)
    restored = records.load_task(connection, before[1]) if before else None
    if activation.activated_by(connection, state) != "agent" and (not restored or _asks_less(active, restored)):
        raise _needs_person("Undoing that version would drop cases that a person made active.", command)
    if restored:
        _check_no_new_capabilities(active, restored, command)


def _check_no_new_capabilities(active: Task | None, new: Task, command: str) -> None:
    before = active.contract.capabilities if active else []
    gained = [name for name in new.contract.capabilities if name not in before and not reads_files(name)]
    if gained:
        raise _needs_person(f"That version would newly call {', '.join(sorted(gained))}.", command)


def check_resume(connection: Connection, project: str, name: str) -> None:
    """Raises Refusal if a person has paused the routine since it was last resumed."""
    changes = select(events.c.action, events.c.actor).filter_by(project=project, name=name).order_by(events.c.id.desc())
    for action, actor in connection.execute(changes.where(events.c.action.in_(["pause", "resume"]))).all():
        if action == "resume":
            return
        if actor != "agent":
            raise _needs_person(f"A person paused {name}.", f"workbench resume {name}")
