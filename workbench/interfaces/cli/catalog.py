"""Commands that only look."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from workbench.interfaces.cli.app import Name, command

if TYPE_CHECKING:
    from workbench import Workbench


@command()
def show(bench: "Workbench", name: Name) -> object:
    """Show a routine's contract, cases and active version."""
    return bench.show(name)


@command("list")
def list_routines(
    bench: "Workbench",
    excluded: Annotated[bool, Option("--all", help="Also the excluded ones, and the gym's bundled ones.")] = False,
) -> object:
    """List the project's routines."""
    return bench.list(excluded=excluded)


@command()
def search(
    bench: "Workbench", words: list[str], limit: Annotated[int, Option(help="At most this many.")] = 10
) -> object:
    """Find active routines by words of their names and descriptions."""
    return bench.search(" ".join(words), limit)


@command()
def history(bench: "Workbench", name: Name) -> object:
    """Show a routine's activations, undos, pauses and latest runs."""
    return bench.history(name)


@command()
def verify(bench: "Workbench") -> object:
    """Check every stored record against its hash."""
    return bench.verify()


@command()
def doctor(bench: "Workbench") -> object:
    """Say which protections hold on this machine, and which grants are missing."""
    return bench.doctor()
