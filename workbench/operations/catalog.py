"""Finding the routines that a project can use, and looking at their contracts, source and history."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from sqlalchemy import Connection, and_, bindparam, func, select

from workbench.base.instants import instant_text
from workbench.capabilities.permissions import accepted_access
from workbench.database import Statement
from workbench.errors import Refusal
from workbench.operations.agent_limits import check_version_not_held_out
from workbench.operations.diffs import find_routine
from workbench.operations.registry import PAGE_SIZE, Offset, Page, PageSize, Remote, RemoteAs, Text, operation, page
from workbench.operations.sources import source_warning
from workbench.routines import activation, allowances, records, run_history, search_index
from workbench.routines.activation import RoutineView, sharer_of, view_of
from workbench.routines.allowances import Probes, probes_of
from workbench.routines.task import Contract, Origin, Task
from workbench.store.tables import events, exclusions, holdings, receptions, releases, routines, shares
from workbench.workspace import Workspace

_BUNDLED = Statement(
    select(releases.c.name)
    .filter_by(project=bindparam("project"))
    .join(routines, and_(*(routines.c[key] == releases.c[key] for key in ("project", "name", "version"))))
)
_EXCLUDED = Statement(select(exclusions.c.name).filter_by(project=bindparam("project")))


class Hint(Struct):
    """All that a caller needs to run a routine without looking it up first."""

    contract: Contract
    expected_version: str
    expected_capabilities: list[str]


class CaseLabel(Struct):
    name: str
    origin: Origin
    evidence: str
    withheld: bool


class Found(Struct):
    """A routine that a search found."""

    name: str
    description: str
    task: str | None
    version: str | None
    paused: bool
    received: bool  # from another project
    unaccepted: list[str]
    hint: Hint | None


class Shown(Found):
    """A routine in detail."""

    limited_to: list[str] | None = None  # what a person has accepted, if no person chose the active version
    probes: Probes | None = None  # agents' probes of the withheld cases, if there were any
    source_warning: str | None = None  # if the active version may not run the source that it shows
    # The other fields are not filled in for a routine that another project shares.
    shared: bool = False
    activated_by: str | None = None
    staged: str | None = None
    cases: list[CaseLabel] = []


class Matches(Struct):
    routines: list[Found]


class Listed(Struct):
    name: str
    description: str = ""
    task: str | None = None
    version: str | None = None
    paused: bool = False
    received: bool = False
    excluded: bool = False
    bundled: bool = False  # its active version came with the product


class Listing(Struct):
    project: str
    routines: list[Listed]


@operation(remote="show", scope="run", reads_only=True)
def show(space: Workspace, name: Remote[Text]) -> Shown:
    """A routine's active version, its hint, and any staged revision."""
    project = space.project
    with space.store.read() as connection:
        view = view_of(connection, project.id, name)
        view.check_included()
        check_version_not_held_out(space, connection, view.state.version)
        task = space.seen(_task_of(connection, view))
        shown = Shown(*_summary(view, task))
        probes = probes_of(connection, project.id, name)
        if probes != Probes():
            shown.probes = probes
        if shown.version and task.contract.capabilities:
            approval = allowances.limiting_approval(connection, view.state)
            shown.limited_to = sorted(accepted_access(space, name, approval)) if approval else None
        if not view.received:
            shown.shared = sharer_of(connection, name) == project.id
            shown.activated_by = activation.activated_by(connection, view.state)
            shown.staged = activation.staged_version(connection, view.state)
            labels = records.labels(connection, project.id, task)
            shown.cases = [
                CaseLabel(case.name, case.origin, label, case.withheld)
                for case, label in zip(task.cases, labels, strict=True)
            ]
    if shown.version:
        shown.source_warning = source_warning(space, shown.version)
    return shown


def _task_of(connection: Connection, view: RoutineView) -> Task:
    """The active task, or the latest one if none is active."""
    state = view.state
    if state.task is None and view.received:
        raise Refusal("not_active", f"The owner of {state.name} has no version active. Ask the owner.")
    return records.load_task(connection, state.task or str(records.latest_task(connection, state.project, state.name)))


def _summary(view: RoutineView, task: Task) -> tuple[Any, ...]:
    """The fields of Found."""
    state = view.state
    contract = task.contract
    hint = Hint(contract, state.version, contract.capabilities) if state.version else None
    paused = state.paused or view.paused_here
    return (
        state.name,
        contract.description,
        state.task,
        state.version,
        paused,
        view.received,
        view.unaccepted(contract),
        hint,
    )


def _excluded(connection: Connection, project: str) -> list[str]:
    return [name for (name,) in _EXCLUDED.rows(connection, {"project": project})]


def _bundled(connection: Connection, project: str) -> set[str]:
    return {name for (name,) in _BUNDLED.rows(connection, {"project": project})}


@operation(remote="search", scope="run", reads_only=True)
def search(
    space: Workspace,
    query: Remote[Text],
    limit: Annotated[int, RemoteAs("limit", Annotated[int, Meta(ge=1, le=50)], default=5)] = 10,
) -> Matches:
    """Find active routines by words of their names and descriptions. Each comes with all that a run needs.

    Bundled routines are left out.
    """
    if not search_index.terms(query) or not 1 <= limit <= 1000:
        raise Refusal("invalid_input", "Give at least one word to search for, and a limit from 1 to 1,000.")
    project = space.project
    matches = Matches([])
    with space.store.read() as connection:
        bundled = _bundled(connection, project.id)
        hidden = len(bundled) + len(_excluded(connection, project.id))
        scored = [
            (-score, audience == search_index.EVERYONE, name)
            for audience in (project.id, search_index.EVERYONE)
            for name, score in search_index.ranked(connection, audience, query, limit + hidden).items()
            if name not in bundled
        ]
        # The routine whose name is the query comes first, and then the others by score.
        scored.sort(key=lambda match: (match[2] != query.strip(), match))
        for _, received, name in scored:
            view = view_of(connection, project.id, name)
            if view.received == received and view.state.task and not view.excluded:
                matches.routines.append(Found(*_summary(view, _task_of(connection, view))))
                if len(matches.routines) == limit:
                    break
    return matches


@operation()
def list_routines(space: Workspace, *, excluded: bool = False) -> Listing:
    """The project's own routines, and those shared with it. With `excluded`, excluded and bundled ones too."""
    project = space.project
    states = select(routines.c.name, routines.c.description, routines.c.task, routines.c.version, routines.c.paused)
    offered = states.join(shares, (shares.c.name == routines.c.name) & (shares.c.owner == routines.c.project))
    paused_here = select(receptions.c.name).filter_by(project=project.id, paused=True)
    paused_here = paused_here.join(
        shares, (shares.c.name == receptions.c.name) & (shares.c.owner == receptions.c.owner)
    )
    with space.store.read() as connection:
        names = connection.scalars(select(holdings.c.name).filter_by(project=project.id).distinct())
        known = {name: Listed(name) for name in names}
        known |= {row.name: Listed(*row, received=True) for row in connection.execute(offered)}
        for name in connection.scalars(paused_here):
            known[name].paused = True
        known |= {row.name: Listed(*row) for row in connection.execute(states.filter_by(project=project.id))}
        for name in known.keys() & _excluded(connection, project.id):
            known[name].excluded = True
        for name in _bundled(connection, project.id):
            known[name].bundled = True
    listed = [known[name] for name in sorted(known)]
    return Listing(project.folder, [one for one in listed if excluded or not (one.excluded or one.bundled)])


@operation(remote="list", scope="run", reads_only=True)
def routines_page(space: Workspace, offset: Remote[Offset] = 0, limit: Remote[PageSize] = PAGE_SIZE) -> Page[Listed]:
    """List the project's routines."""
    listed = list_routines(space).routines
    return page(listed[offset : offset + limit], offset, len(listed))


class Event(Struct):
    """One change in a routine's history.

    `task` and `version` are what was active afterwards. For `stage` and `probe`, they are what was staged or evaluated.
    """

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
    runs: list[run_history.RunSummary]
    total_events: int


@operation()
def history(space: Workspace, name: str, *, latest: int | None = None, skip: int = 0) -> History:
    """A routine's events and versions, oldest first, and its kept runs, newest first.

    `latest` keeps only that many of the newest events and versions, after leaving out the newest `skip`.
    """
    project = space.project
    own = {"project": project.id, "name": name}
    changes = select(*(events.c[column] for column in Event.__struct_fields__)).order_by(events.c.id.desc())
    held = select(holdings.c.id, holdings.c.at).filter_by(kind="version").order_by(holdings.c.at.desc())
    with space.store.read() as connection:
        kept = run_history.latest(connection, project.id, name)
        if not kept:  # a draft has runs before it has a task
            view_of(connection, project.id, name)  # refuses an unknown name
        changed = connection.execute(changes.filter_by(**own).limit(latest).offset(skip)).all()
        submitted = connection.execute(held.filter_by(**own).limit(latest).offset(skip)).all()
        total = connection.scalar(select(func.count()).select_from(events).filter_by(**own)) or 0
    return History(
        name,
        [Event(instant_text(at), *rest) for at, *rest in reversed(changed)],
        [Candidate(version, instant_text(at)) for version, at in reversed(submitted)],
        kept,
        total,
    )


@operation(remote="history", scope="author", reads_only=True)
def events_page(
    space: Workspace, name: Remote[Text], offset: Remote[Offset] = 0, limit: Remote[PageSize] = PAGE_SIZE
) -> Page[Event]:
    """A routine's activations, undos, pauses and probes, newest first."""
    found = history(space, name, latest=limit, skip=offset)
    return page(found.events[::-1], offset, found.total_events)


@operation(remote="runs", scope="author", reads_only=True)
def runs_page(
    space: Workspace, name: Remote[Text], offset: Remote[Offset] = 0, limit: Remote[PageSize] = PAGE_SIZE
) -> Page[run_history.RunSummary]:
    """A routine's latest runs, newest first."""
    runs = history(space, name, latest=0).runs
    return page(runs[offset : offset + limit], offset, len(runs))


def latest_event(space: Workspace) -> int | None:
    """A number that grows whenever what is active, paused, shared or excluded changes, in any project."""
    with space.store.read() as connection:
        latest: int | None = connection.scalar(select(func.max(events.c.id)))
    return latest


class Inspected(Struct):
    """A version in full. `evidence` is by the case's name. For an agent, the withheld cases are only counted."""

    name: str
    task: str
    version: str
    contract: dict[str, Any]
    evaluation: str
    sources: dict[str, str]
    withheld: int
    cases: list[dict[str, Any]]
    evidence: dict[str, str]
    source_warning: str | None  # if the version may not run `sources`


@operation(remote="inspect", scope="author", reads_only=True)
def inspect(space: Workspace, reference: Annotated[str, RemoteAs("routine", Text)]) -> Inspected:
    """The contract, cases and source of a version, or of the active version of a name."""
    routine = find_routine(space, reference)
    project = space.project
    task = space.seen(routine.task)
    document = task.document()
    with space.store.read() as connection:
        labels = records.labels(connection, project.id, task)
    evidence = {case.name: str(label) for case, label in zip(task.cases, labels, strict=True)}
    withheld = sum(case.withheld for case in routine.task.cases)
    code = routine.version.code
    return Inspected(
        routine.name,
        code.task,
        routine.version.id,
        document["contract"],
        task.mode,
        code.sources,
        withheld,
        document["cases"],
        evidence,
        source_warning(space, routine.version.id),
    )
