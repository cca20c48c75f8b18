"""Commands that share routines with other projects, and move them between stores."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.interfaces.cli.app import Expect, Name, command

if TYPE_CHECKING:
    from workbench import Workbench

Force = Annotated[bool, Option("--force", help="Overwrite the file.")]


@command()
def share(bench: "Workbench", name: Name) -> object:
    """Offer a routine to the store's other projects."""
    return bench.share(name)


@command()
def unshare(bench: "Workbench", name: Name) -> object:
    """Stop offering a routine."""
    return bench.unshare(name)


@command()
def accept(
    bench: "Workbench",
    name: Name,
    expect: Expect = None,
    allow: Annotated[
        list[str] | None, Option(metavar="ACCESS", help="Let an agent's versions use what a denial named. Repeatable.")
    ] = None,
    probes: Annotated[int | None, Option(metavar="N", help="Let agents probe the withheld cases N more times.")] = None,
) -> object:
    """Accept the capabilities that a shared routine asks for, or allow agents more."""
    return bench.accept(name, expect, allow=allow or [], probes=probes)


@command()
def exclude(bench: "Workbench", name: Name) -> object:
    """Hide a routine in this project, and refuse to run it."""
    return bench.exclude(name)


@command()
def include(bench: "Workbench", name: Name) -> object:
    """Bring back an excluded routine."""
    return bench.include(name)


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
