"""Commands for routines that several projects use, and for accepting what others ask."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from workbench.cli.app import Expect, Name, command

if TYPE_CHECKING:
    from workbench import Workbench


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
