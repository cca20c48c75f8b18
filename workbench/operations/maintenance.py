"""Maintaining the store, and checking the machine: backup, verify and doctor."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from msgspec import Struct
from sqlalchemy import Connection, select, text, union

from sandboxes.process import Worker
from sandboxes.program import Limits, engine_identity
from workbench.base.atomic_files import free_path, saving
from workbench.capabilities.permissions import NOT_ACCEPTED, missing_grants, plan_run_call
from workbench.database import database_url
from workbench.errors import CapabilityError, HostFailure, Refusal, reporting_lost_workers
from workbench.fixtures.calls import Call
from workbench.operations.catalog import list_routines
from workbench.operations.registry import operation
from workbench.routines import activation, allowances, records
from workbench.routines.routine import load_routine
from workbench.routines.version import Verdict
from workbench.store.backup import copy_store
from workbench.store.tables import evaluations, holdings, routines
from workbench.workspace import Workspace


class BackedUp(Struct):
    file: str


@operation()
def backup(space: Workspace, file: str | Path, *, force: bool = False) -> BackedUp:
    """Copy the whole store, as of one moment, to an SQLite file that is itself a store. Writers need not stop."""
    target = free_path(file, force, space.store.file)
    if Path(f"{target}-wal").exists():
        raise Refusal("would_overwrite", f"{target} is in use as a store. Name another file.")
    with saving(target, 0o600) as draft:
        copy_store(space.store, draft)
    return BackedUp(str(file))


class Verified(Struct):
    checked: int


@operation()
def verify(space: Workspace) -> Verified:
    """Check every stored record. Raises HostFailure, code `corrupt`, with the damaged records in its details."""
    checked = 0
    damaged = []
    with space.store.read() as connection:
        if space.store.file:
            damaged += [
                f"database: {line}" for line in connection.scalars(text("PRAGMA integrity_check")) if line != "ok"
            ]
        for name, load in _loaders(connection):
            checked += 1
            try:
                load()
            except HostFailure:
                damaged.append(name)
    if damaged:
        listed = ", ".join(name[:40] for name in damaged[:10])
        advice = "Push those routines again from their folders, or restore a backup."
        raise HostFailure(
            "corrupt", f"{len(damaged)} damaged in {space.store.name}: {listed}. {advice}", {"damaged": damaged}
        )
    return Verified(checked)


def _loaders(connection: Connection) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each record's name, with a function that loads it and so checks its hash."""
    for kind, table in records.TABLES.items():
        # A record that another table refers to must exist, too.
        ids = union(
            select(table.c.id),
            select(holdings.c.id).where(holdings.c.kind == kind),
            select(routines.c[kind]).where(routines.c[kind].is_not(None)),
        )
        for record_id in connection.scalars(ids).all():
            yield f"{kind} {record_id}", partial(records.load_body, connection, kind, record_id)
    for version, engine in connection.execute(select(evaluations.c.version, evaluations.c.engine)).all():
        yield f"evaluation {version}", partial(records.load_evaluation, connection, version, Verdict, engine)


class Diagnosis(Struct):
    """What `doctor` found. It `passed` unless an active routine lacks a grant, a secret or a person's acceptance."""

    engine: str
    store: str
    npm: bool
    mechanisms: dict[str, bool]
    protections: dict[str, bool]  # each found by trying it from inside a worker
    missing_grants: dict[str, list[str]]  # by active routine
    passed: bool


@operation()
def doctor(space: Workspace) -> Diagnosis:
    """Test the sandbox's protections on this machine, and list what the active routines lack."""
    with reporting_lost_workers, closing(Worker(Limits().memory_mb)) as worker:
        protections = worker.probe()
    mechanisms = {name: protections.pop(name) for name in ("seccomp", "landlock")}
    url = database_url(space.location)
    store = str(url.database if url.drivername == "sqlite" else url)
    has_npm = shutil.which("npm") is not None
    missing = _missing(space)
    return Diagnosis(engine_identity(), store, has_npm, mechanisms, protections, missing, passed=not missing)


def _missing(space: Workspace) -> dict[str, list[str]]:
    if not space.existing_project():
        return {}
    missing = {}
    for routine in list_routines(space).routines:
        if routine.task:
            with space.store.read() as connection:
                task = records.load_task(connection, routine.task)
            # A receiver may not learn what the owner's fixtures hold.
            fixtures = [] if routine.received else [call for case in task.cases for call in case.calls]
            missing[routine.name] = list(dict.fromkeys(missing_grants(space, task.contract, fixtures)))
            missing[routine.name] += dict.fromkeys(_not_accepted(space, routine.name, fixtures))
    return {name: needs for name, needs in missing.items() if needs}


def _not_accepted(space: Workspace, name: str, fixtures: Sequence[Call]) -> Iterator[str]:
    """If no person chose the active version, the denials that it would get for the calls in its own cases."""
    with space.store.read() as connection:
        state = activation.find_state(connection, space.project.id, name)
        if not fixtures or state is None:
            return
        approval = allowances.limiting_approval(connection, state)
        if approval is None:
            return
        routine = load_routine(connection, state.active_version()).limited(approval)
    for call in fixtures:
        try:
            plan_run_call(space, routine, call.name, call.input)
        except CapabilityError as error:
            if error.message.startswith(NOT_ACCEPTED):
                yield error.message
