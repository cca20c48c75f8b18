"""Commands that move routines between stores, and copy a store."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.cli.app import command

if TYPE_CHECKING:
    from workbench import Workbench

Force = Annotated[bool, Option("--force", help="Overwrite the file.")]


@command()
def export(
    bench: "Workbench",
    file: Path,
    names: Annotated[list[str] | None, Argument(help="Default: every active routine of the project.")] = None,
    force: Force = False,
) -> object:
    """Write active routines to a file, for another store to import."""
    return bench.export(file, *names or [], force=force)


@command("import", sandbox=True)
def import_routines(bench: "Workbench", file: Path) -> object:
    """Check, evaluate and activate exported routines."""
    return bench.import_routines(file)


@command()
def backup(bench: "Workbench", file: Path, force: Force = False) -> object:
    """Copy the whole store to a file, while it is in use."""
    return bench.backup(file, force=force)
