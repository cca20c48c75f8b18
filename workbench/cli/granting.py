"""Commands that give routines the right to reach something."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.cli.app import app, command
from workbench.cli.terminal import new_app

if TYPE_CHECKING:
    from workbench import Workbench

grant = new_app("Let the project's routines reach something.")
app.add_typer(grant, name="grant")

Write = Annotated[bool, Option("--write", help="Allow changes too.")]
Routines = Annotated[list[str] | None, Option("--routine", metavar="NAME", help="Only for this routine. Repeatable.")]


@command(group=grant)
def files(
    bench: "Workbench",
    root: Annotated[str, Argument(help="The name by which routines ask for the folder.")],
    folder: Path,
    write: Write = False,
    routines: Routines = None,
) -> object:
    """Let routines read a folder."""
    return bench.grant_files(root, folder, write=write, routines=routines or [])
