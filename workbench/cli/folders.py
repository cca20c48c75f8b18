"""Commands for routines kept in folders."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.cli.app import Name, command

if TYPE_CHECKING:
    from workbench import Workbench


@command()
def init(bench: "Workbench") -> object:
    """Register this folder, with its subfolders, as a project."""
    return bench.init()


@command()
def move(bench: "Workbench", old_folder: Path) -> object:
    """Say that a project has moved to this folder."""
    return bench.move(old_folder)


@command()
def new(bench: "Workbench", name: Name) -> object:
    """Make a folder with a routine that passes."""
    return bench.new(name)


@command()
def types(bench: "Workbench", folder: Annotated[Path, Argument()] = Path()) -> object:
    """Write the editor's types for a folder's schemas."""
    return bench.types(folder)


@command()
def pull(
    bench: "Workbench",
    name: Name,
    folder: Annotated[Path | None, Argument(help="Default: the routine's folder, or one of its name.")] = None,
    version: Annotated[str | None, Option(help="Another version than the active one.")] = None,
    force: Annotated[bool, Option("--force", help="Overwrite files that differ.")] = False,
) -> object:
    """Write a stored routine to a folder."""
    return bench.pull(name, folder, version=version, force=force)


@command()
def status(bench: "Workbench") -> object:
    """Show which folders differ from what is active."""
    return bench.status()


@command(sandbox=True)
def diff(
    bench: "Workbench",
    first: Annotated[
        str, Argument(help="A folder, a version or a name. Alone, it is held against the active version.")
    ],
    second: Annotated[str | None, Argument()] = None,
) -> object:
    """Compare versions, and how they treat the kept traces."""
    return bench.diff(first, second)
