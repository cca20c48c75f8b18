"""What holds on this machine."""

import shutil
from contextlib import closing

from msgspec import Struct

from sandboxes.process import Worker
from sandboxes.program import Limits, engine_identity
from workbench.database import database_url
from workbench.routines.lost_workers import reporting_lost_workers
from workbench.workspace import Workspace


class Diagnosis(Struct):
    engine: str
    store: str
    npm: bool
    mechanisms: dict[str, bool]
    protections: dict[str, bool]  # each found by trying it from inside a worker


def doctor(space: Workspace) -> Diagnosis:
    with reporting_lost_workers, closing(Worker(Limits().memory_mb)) as worker:
        protections = worker.probe()
    mechanisms = {name: protections.pop(name) for name in ("seccomp", "landlock")}
    url = database_url(space.location)
    store = str(url.database if url.drivername == "sqlite" else url)
    return Diagnosis(engine_identity(), store, shutil.which("npm") is not None, mechanisms, protections)
