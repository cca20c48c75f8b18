"""The list of commands in `--help`, under headings, and the `--version` option."""

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from typer.core import TyperGroup

from workbench.base.terminal import answer

if TYPE_CHECKING:
    from typer._click import Context, HelpFormatter

OTHER_COMMANDS = "Other commands"


def grouped(sections: Mapping[str, Sequence[str]]) -> type[TyperGroup]:
    """A class for `app.callback(cls=...)`, whose help lists the commands under these headings, in this order.

    A command that no section names comes last. Typer's own panels need rich, which is slow to import.
    """

    class GroupedCommands(TyperGroup):
        def format_commands(self, ctx: "Context", formatter: "HelpFormatter") -> None:
            placed = {name for names in sections.values() for name in names}
            others = [name for name, command in self.commands.items() if name not in placed and not command.hidden]
            width = max(map(len, self.commands))
            for heading, names in {**sections, OTHER_COMMANDS: others}.items():
                rows = [(name.ljust(width), self.commands[name].get_short_help_str(limit=200)) for name in names]
                if rows:
                    with formatter.section(heading):
                        formatter.write_dl(rows)

    return GroupedCommands


def _print_version(context: typer.Context, asked: bool) -> None:
    if not asked:
        return
    from importlib.metadata import version

    number = version("routine-workbench")
    answer("--json" in sys.argv, f"{context.info_name} {number}", version=number)
    raise typer.Exit


# A parameter of the app's callback: `version: ShowVersion = False`.
ShowVersion = Annotated[
    bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version, and exit.")
]
