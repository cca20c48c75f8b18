"""Looking at a project's routines."""

from msgspec import Struct
from sqlalchemy import select

from workbench.routines import activation, records, runs
from workbench.routines.task import Contract, Origin, Task
from workbench.store.tables import events, holdings, routines
from workbench.values import instant_text
from workbench.workspace import Workspace


class Hint(Struct):
    """All that a caller needs to run a routine without looking it up first."""

    contract: Contract
    expected_version: str
    expected_capabilities: list[str]


class CaseLabel(Struct):
    name: str
    origin: Origin
    withheld: bool


class Shown(Struct):
    name: str
    description: str
    task: str | None
    version: str | None
    paused: bool
    activated_by: str | None
    hint: Hint | None
    cases: list[CaseLabel]


class Listed(Struct):
    name: str
    description: str
    task: str | None
    version: str | None
    paused: bool


class Listing(Struct):
    project: str
    routines: list[Listed]


class Event(Struct):
    """`task` and `version` are what was active afterwards."""

    at: str
    action: str
    actor: str
    task: str | None
    version: str | None
    replaced: str | None
    reason: str | None


class Candidate(Struct):
    version: str
    at: str


class History(Struct):
    name: str
    events: list[Event]
    versions: list[Candidate]
    runs: list[runs.RunSummary]


def show(space: Workspace, name: str) -> Shown:
    project = space.project
    with space.store.read() as connection:
        state = activation.state_of(connection, project.id, name)
        task = records.load_task(connection, state.task or str(records.latest_task(connection, project.id, name)))
        actor = activation.activated_by(connection, state)
    hint = hint_for(task, state.version) if state.version else None
    cases = [CaseLabel(case.name, case.origin, case.withheld) for case in task.cases]
    return Shown(name, task.contract.description, state.task, state.version, state.paused, actor, hint, cases)


def hint_for(task: Task, version: str) -> Hint:
    return Hint(task.contract, version, task.contract.capabilities)


def list_routines(space: Workspace) -> Listing:
    """Every name that the project has prepared a task for."""
    project = space.project
    columns = [routines.c[name] for name in Listed.__struct_fields__]
    with space.store.read() as connection:
        known = {
            row.name: Listed(*row)
            for row in connection.execute(select(*columns).where(routines.c.project == project.id))
        }
        names = connection.scalars(select(holdings.c.name).where(holdings.c.project == project.id).distinct()).all()
    return Listing(project.folder, [known.get(name) or Listed(name, "", None, None, False) for name in sorted(names)])


def history(space: Workspace, name: str) -> History:
    """A routine's activations, undos and pauses, and its versions, oldest first; and its kept runs, newest first."""
    project = space.project
    changes = select(*(events.c[column] for column in Event.__struct_fields__)).order_by(events.c.id)
    held = select(holdings.c.id, holdings.c.at).where(holdings.c.kind == "version").order_by(holdings.c.at)
    with space.store.read() as connection:
        activation.state_of(connection, project.id, name)
        event_rows = connection.execute(changes.where(events.c.project == project.id, events.c.name == name)).all()
        version_rows = connection.execute(held.where(holdings.c.project == project.id, holdings.c.name == name)).all()
        kept = runs.latest(connection, project.id, name)
    return History(
        name,
        [Event(instant_text(at), *rest) for at, *rest in event_rows],
        [Candidate(version, instant_text(at)) for version, at in version_rows],
        kept,
    )
