"""What holds on this machine."""

import shutil
from contextlib import closing

from msgspec import Struct

from sandboxes.process import Worker
from sandboxes.program import Limits, engine_identity
from workbench.database import database_url
from workbench.operations.catalog import list_routines
from workbench.routines import records
from workbench.routines.lost_workers import reporting_lost_workers
from workbench.workspace import Workspace


class Diagnosis(Struct):
    """It `passed` unless an active routine lacks a grant or a secret."""

    engine: str
    store: str
    npm: bool
    mechanisms: dict[str, bool]
    protections: dict[str, bool]  # each found by trying it from inside a worker
    missing_grants: dict[str, list[str]]  # by active routine
    passed: bool


def doctor(space: Workspace) -> Diagnosis:
    with reporting_lost_workers, closing(Worker(Limits().memory_mb)) as worker:
        protections = worker.probe()
    mechanisms = {name: protections.pop(name) for name in ("seccomp", "landlock")}
    url = database_url(space.location)
    store = str(url.database if url.drivername == "sqlite" else url)
    has_npm, missing = shutil.which("npm") is not None, _missing(space)
    return Diagnosis(engine_identity(), store, has_npm, mechanisms, protections, missing, passed=not missing)


def _missing(space: Workspace) -> dict[str, list[str]]:
    from workbench.capabilities.needs import missing_grants

    missing = {}
    for routine in list_routines(space).routines if space.existing_project() else []:
        if routine.task:
            with space.store.read() as connection:
                task = records.load_task(connection, routine.task)
            # A receiver may not learn what the owner's fixtures hold.
            fixtures = [] if routine.received else [call for case in task.cases for call in case.calls]
            missing[routine.name] = list(dict.fromkeys(missing_grants(space, task.contract, fixtures)))
    return {name: needs for name, needs in missing.items() if needs}
