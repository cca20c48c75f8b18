"""What has happened to a routine in this project."""

from msgspec import Struct
from sqlalchemy import func, select

from workbench.instants import instant_text
from workbench.routines import runs
from workbench.routines.standing import standing_of
from workbench.store.tables import events, holdings
from workbench.workspace import Workspace


class Event(Struct):
    """`task` and `version` are what was active afterwards; or for `stage` and `probe`, what was staged or evaluated."""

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
    total_events: int


def history(space: Workspace, name: str, *, latest: int | None = None, skip: int = 0) -> History:
    """A routine's events and versions, oldest first, and its kept runs, newest first.

    `latest` keeps only that many of the newest events and versions, after leaving out the newest `skip`.
    """
    project = space.project
    own = {"project": project.id, "name": name}
    changes = select(*(events.c[column] for column in Event.__struct_fields__)).order_by(events.c.id.desc())
    held = select(holdings.c.id, holdings.c.at).filter_by(kind="version").order_by(holdings.c.at.desc())
    with space.store.read() as connection:
        if not (kept := runs.latest(connection, project.id, name)):  # a draft has runs before it has a task
            standing_of(connection, project.id, name)
        changed, submitted = (
            connection.execute(rows.filter_by(**own).limit(latest).offset(skip)).all() for rows in (changes, held)
        )
        total = connection.scalar(select(func.count()).select_from(events).filter_by(**own)) or 0
    return History(
        name,
        [Event(instant_text(at), *rest) for at, *rest in reversed(changed)],
        [Candidate(version, instant_text(at)) for version, at in reversed(submitted)],
        kept,
        total,
    )


def latest_event(space: Workspace) -> int | None:
    """A number that grows whenever what is active, paused, shared or excluded changes, in any project."""
    with space.store.read() as connection:
        latest: int | None = connection.scalar(select(func.max(events.c.id)))
    return latest
