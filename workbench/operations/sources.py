"""Checking the source of a version that was compiled elsewhere, and warning of one that is not proved."""

from contextlib import suppress
from typing import TYPE_CHECKING

from workbench.base.json_values import short
from workbench.errors import HostFailure, Refusal
from workbench.routines import records
from workbench.routines.routine import Routine, load_routine
from workbench.store.tables import unproved
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench.routines.compiler.source_proof import Doubt


class _CompilerStatus:
    """Remembers that the compiler cannot be installed, since npm can take a minute to find that out."""

    missing = False

    def close(self) -> None:
        """There is nothing to close, but `Workspace.resource` needs this method."""


def check_source(space: Workspace, routine: Routine) -> "Doubt | None":
    """Compile the source again, and compare it with the version's code. Returns None if they are the same."""
    # Most commands only read the stored result of this check, and need neither import.
    from workbench.operations.revisions import packages_of
    from workbench.routines.compiler.source_proof import Doubt, doubt_about

    try:
        packages = packages_of(space, routine)
    except Refusal:
        return Doubt("the packages that it bundles were not installed when it was checked")
    compiler = space.resource(_CompilerStatus)
    if not compiler.missing:
        try:
            return doubt_about(routine, packages)
        except HostFailure as failure:
            if failure.code != "toolchain_missing":
                raise
            compiler.missing = True
    return Doubt("npm could not provide the compiler when it was checked")


def source_warning(space: Workspace, version: str) -> str | None:
    """The warning to show with a version's source, or None if the version is proved to run that source."""
    with space.store.read() as connection:
        reason = records.why_unproved(connection, version)
    if reason == records.NOT_CHECKED:
        reason = _check_stored(space, version)
    if reason is None:
        return None
    advice = "To run exactly that source, pull it and push it."
    return f"Version {short(version)} may not run the source that it shows: {reason}. {advice}"


def _check_stored(space: Workspace, version: str) -> str | None:
    """Release 0.1.0 did not record which versions were imported, so each is checked when it is first shown."""
    with space.store.read() as connection:
        routine = load_routine(connection, version)
    doubt = check_source(space, routine)
    waiting = (unproved.c.version == version) & (unproved.c.reason == records.NOT_CHECKED)
    change = unproved.update().values(reason=doubt.reason) if doubt else unproved.delete()
    with suppress(HostFailure), space.store.write(durable=False) as connection:  # a read-only store repeats the check
        connection.execute(change.where(waiting))
    return doubt.reason if doubt else None
