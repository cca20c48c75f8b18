"""Copying a whole store."""

from pathlib import Path

from msgspec import Struct

from workbench.errors import Refusal
from workbench.saving import free_path, saving
from workbench.store.copying import copy_store
from workbench.workspace import Workspace


class BackedUp(Struct):
    file: str


def backup(space: Workspace, file: str | Path, *, force: bool = False) -> BackedUp:
    """Copy the whole store, as of one moment, to an SQLite file that is itself a store. Writers need not stop."""
    target = free_path(file, force, space.store.file)
    if Path(f"{target}-wal").exists():
        raise Refusal("would_overwrite", f"{target} is in use as a store. Name another file.")
    with saving(target, 0o600) as draft:
        copy_store(space.store, draft)
    return BackedUp(str(file))
