"""Commands that maintain the store and check the machine."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.interfaces.cli.app import Force, command
from workbench.interfaces.cli.text import columns, count

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.operations.maintenance import BackedUp, Diagnosis, Verified

PROTECTIONS = {
    "files": "A worker cannot open a file",
    "sockets": "A worker cannot open a socket",
    "programs": "A worker cannot start a program",
    "environment": "A worker has none of your environment",
}


def view_backup(result: "BackedUp") -> Iterator[str]:
    yield f"The store is copied to {result.file}. To use the copy, set WORKBENCH_STORE to it."


@command(view=view_backup)
def backup(bench: "Workbench", file: Path, force: Force = False) -> "BackedUp":
    """Copy the whole store to a file, even while it is in use."""
    return bench.backup(file, force=force)


def view_verified(result: "Verified") -> Iterator[str]:
    yield f"{count(result.checked, 'record')} checked; none is damaged."


@command(view=view_verified)
def verify(bench: "Workbench") -> "Verified":
    """Check every stored record against its hash."""
    return bench.verify()


def view_diagnosis(result: "Diagnosis") -> Iterator[str]:
    rows = [
        ["Engine", result.engine],
        ["Store", result.store],
        ["npm", "found" if result.npm else "missing: stored routines run, but the first submit needs it"],
    ]
    for name, available in result.mechanisms.items():
        rows.append([name, "in force" if available else "not available"])
    for name, holds in result.protections.items():
        rows.append([PROTECTIONS[name], "holds" if holds else "DOES NOT HOLD"])
    yield from columns(rows)
    for name, needs in result.missing_grants.items():
        yield from (f"{name}: {need}" for need in needs)


@command(view=view_diagnosis)
def doctor(bench: "Workbench") -> "Diagnosis":
    """Say which protections hold on this machine, and which grants are missing."""
    return bench.doctor()
