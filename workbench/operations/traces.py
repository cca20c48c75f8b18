"""The traces of real runs: repeating one, and choosing what is kept."""

from msgspec import Struct
from sqlalchemy import func, select

from workbench.acceptance.replay import Replayed, replay_runs
from workbench.base.instants import real_now_ms
from workbench.operations.agent_limits import check_version_not_held_out
from workbench.operations.registry import Remote, Text, operation
from workbench.operations.versions import held_routine
from workbench.routines import run_history
from workbench.routines.activation import view_of
from workbench.routines.routine import load_routine
from workbench.routines.run_history import KeptRun
from workbench.store import tables
from workbench.store.disk_space import freeing_cheaply, in_steps_that_fit, keep_reserve, release_reserve, shrink
from workbench.workspace import Workspace

DAY_MS = 86_400_000


class Tracing(Struct):
    traces: bool


class Pruned(Struct, omit_defaults=True):
    pruned: int
    note: str | None = None


@operation(remote="trace", scope="author", reads_only=True)
def trace(space: Workspace, run: Remote[Text]) -> KeptRun:
    """A run's input, calls, log and outcome."""
    project = space.project
    with space.store.read() as connection:
        kept = run_history.load(connection, project.id, run)
        check_version_not_held_out(space, connection, kept.version)
    return kept


@operation()
def replay(space: Workspace, run: str, version: str | None = None) -> Replayed:
    """Repeat a run offline, on the version that made it or on another."""
    kept = trace(space, run)
    if version:
        routine = held_routine(space, version)
        [replayed] = replay_runs(space.pool, routine, [kept], routine.task.mode)
    else:
        with space.store.read() as connection:
            routine = load_routine(connection, kept.version)
        [replayed] = replay_runs(space.pool, routine, [kept])
    return replayed


@operation()
def keep_traces(space: Workspace, keep: bool) -> Tracing:
    """Choose whether runs keep their traces. Without one, a run leaves only its ID, version, time and status."""
    project = space.project
    with space.store.write() as connection:
        connection.execute(tables.projects.update().filter_by(id=project.id), {"keeps_traces": keep})
    return Tracing(keep)


@operation()
def prune(space: Workspace, name: str | None = None, *, older_than_days: float = 0) -> Pruned:
    """Erase the traces of one routine, or of all. On SQLite their bytes leave the file too. It works on a full disk."""
    release_reserve(space.location)  # first, since even opening the store needs some room
    project = space.project
    store = space.store
    table = tables.runs
    old = select(table.c.id).where(table.c.trace.is_not(None), table.c.at <= real_now_ms() - older_than_days * DAY_MS)
    chosen = old.filter_by(project=project.id)
    if name is not None:
        chosen = chosen.filter_by(name=name)
    with store.read() as connection:
        if name is not None and not run_history.latest(connection, project.id, name):
            view_of(connection, project.id, name)  # a mistyped name must not look like success
        pruned = Pruned(connection.scalar(select(func.count()).select_from(chosen.subquery())) or 0)

    def erase(count: int) -> None:
        with store.write() as connection, freeing_cheaply(store, connection):
            connection.execute(table.update().where(table.c.id.in_(chosen.limit(count))), {"trace": None})

    in_steps_that_fit(store, pruned.pruned, erase)
    if not shrink(store):
        cause = "there was no room to shrink the store's file, so their bytes stay in it until they are reused"
        pruned.note = f"Note: {cause}. Free some space, and prune again."
    keep_reserve(store)
    return pruned
