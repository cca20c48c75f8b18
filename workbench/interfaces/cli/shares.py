"""Sharing routines with other projects, and exporting them to other stores."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.interfaces.cli.app import Expect, Force, Name, command
from workbench.interfaces.cli.text import count, short

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.operations.exports import Exported, Imported
    from workbench.operations.shares import Accepted, Excluded, Shared


def view_shared(result: "Shared") -> Iterator[str]:
    yield f"{result.name} is {'shared with every project of this store' if result.shared else 'not shared'}."


@command(view=view_shared)
def share(bench: "Workbench", name: Name) -> "Shared":
    """Offer a routine to the store's other projects."""
    return bench.share(name)


@command(view=view_shared)
def unshare(bench: "Workbench", name: Name) -> "Shared":
    """Stop offering a routine."""
    return bench.unshare(name)


def view_accepted(result: "Accepted") -> Iterator[str]:
    if result.allowed:
        yield f"An agent's versions of {result.name} may now use {', '.join(result.allowed)}."
    if result.probes:
        left = count(result.probes.allowed - result.probes.used, "more time")
        yield f"Agents may probe the withheld cases of {result.name} {left}."
    if not (result.allowed or result.probes):
        yield f"{result.name} may call {', '.join(result.capabilities) or 'nothing'}, under this project's grants."


@command(view=view_accepted)
def accept(
    bench: "Workbench",
    name: Name,
    expect: Expect = None,
    allow: Annotated[
        list[str] | None, Option(metavar="ACCESS", help="Let an agent's versions use what a denial named. Repeatable.")
    ] = None,
    probes: Annotated[int | None, Option(metavar="N", help="Let agents probe the withheld cases N more times.")] = None,
) -> "Accepted":
    """Accept the capabilities that a shared routine asks for, or allow agents more."""
    return bench.accept(name, expect, allow=allow or [], probes=probes)


def view_excluded(result: "Excluded") -> Iterator[str]:
    yield f"{result.name} is {'excluded from' if result.excluded else 'available in'} this project."


@command(view=view_excluded)
def exclude(bench: "Workbench", name: Name) -> "Excluded":
    """Hide a routine in this project, and refuse to run it."""
    return bench.exclude(name)


@command(view=view_excluded)
def include(bench: "Workbench", name: Name) -> "Excluded":
    """Bring back an excluded routine."""
    return bench.include(name)


def view_exported(result: "Exported") -> Iterator[str]:
    yield f"Wrote {count(len(result.routines), 'routine')} to {result.file}, with every case and no grant."


@command(view=view_exported)
def export(
    bench: "Workbench",
    file: Path,
    names: Annotated[list[str] | None, Argument(help="Default: every active routine of the project.")] = None,
    force: Force = False,
) -> "Exported":
    """Write active routines to a file, for another store to import."""
    return bench.export(file, *(names or []), force=force)


def view_imported(result: "Imported") -> Iterator[str]:
    for routine in result.routines:
        version = short(routine.version)
        states = {
            "active": "passes here, and is active.",
            "failing": f"fails here. `workbench evaluate {version}` shows how.",
            "stored": f"passes here, but awaits `workbench activate {version}`. {routine.reason}",
        }
        yield f"{routine.name}: version {version} {states[routine.state]}"
        if routine.source_warning:
            yield f"  {routine.source_warning}"


@command("import", view=view_imported, sandbox=True)
def import_routines(bench: "Workbench", file: Path) -> "Imported":
    """Check, evaluate and activate exported routines."""
    return bench.import_routines(file)
