"""Finding routines, and looking at their contracts and history."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

from workbench.interfaces.cli.app import Name, command
from workbench.interfaces.cli.text import columns, count, short

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.operations.catalog import Found, History, Listed, Listing, Matches, Shown

MAX_ROWS = 20


def _marks(result: "Found | Listed") -> str:
    marks = [mark for mark in ("paused", "received", "shared", "excluded", "bundled") if getattr(result, mark, False)]
    return f" ({', '.join(marks)})" if marks else ""


def view_found(result: "Found") -> Iterator[str]:
    from workbench.base.json_values import preview
    from workbench.operations.catalog import Shown

    yield f"{result.name}{_marks(result)}: {result.description}"
    rows = [["version", short(result.version) if result.version else "none is active"]]
    if result.hint:
        contract = result.hint.contract
        rows += [
            ["input", preview(contract.input_schema, 2000)],
            ["output", preview(contract.output_schema, 2000)],
            ["capabilities", ", ".join(contract.capabilities) or "none"],
        ]
    if result.unaccepted:
        rows.append(["not accepted", f"{', '.join(result.unaccepted)}: see `workbench accept`"])
    if isinstance(result, Shown):
        rows += _detail_rows(result)
    yield from (f"  {line}" for line in columns(rows))


def _detail_rows(result: "Shown") -> Iterator[list[str]]:
    if result.activated_by:
        yield ["task", short(result.task)]
        yield ["activated by", result.activated_by]
    if result.source_warning:
        yield ["warning", result.source_warning]
    if result.limited_to is not None:
        yield ["accepted", f"{', '.join(result.limited_to) or 'nothing'} (no person chose this version)"]
    if probes := result.probes:
        advice = f"To allow more: workbench accept {result.name} --probes N"
        yield ["probes", f"agents have used {probes.used} of {probes.allowed} on the withheld cases. {advice}"]
    if result.staged:
        yield ["staged", f"{short(result.staged)}: see `workbench apply`"]
    for case in result.cases[:MAX_ROWS]:
        yield ["case", f"{case.name} ({case.evidence}{'; withheld' if case.withheld else ''})"]
    if len(result.cases) > MAX_ROWS:
        yield ["", f"... and {len(result.cases) - MAX_ROWS:,} more"]


@command(view=view_found)
def show(bench: "Workbench", name: Name) -> "Shown":
    """Show a routine's contract, cases and active version."""
    return bench.show(name)


def view_listing(result: "Listing") -> Iterator[str]:
    if not result.routines:
        yield f"{result.project} has no routines yet. Start one with `workbench new NAME`."
    rows = []
    for routine in result.routines:
        version = short(routine.version) if routine.version else "not active"
        rows.append([routine.name, version + _marks(routine), routine.description.partition("\n")[0]])
    yield from columns(rows)


@command("list", view=view_listing)
def list_routines(
    bench: "Workbench",
    excluded: Annotated[bool, Option("--all", help="Also the excluded ones, and the gym's bundled ones.")] = False,
) -> "Listing":
    """List the project's routines."""
    return bench.list(excluded=excluded)


def view_matches(result: "Matches") -> Iterator[str]:
    for found in result.routines:
        yield from view_found(found)
    if not result.routines:
        yield "No active routine has any of those words."


@command(view=view_matches)
def search(
    bench: "Workbench", words: list[str], limit: Annotated[int, Option(help="At most this many.")] = 10
) -> "Matches":
    """Find active routines by words of their names and descriptions."""
    return bench.search(" ".join(words), limit)


def view_history(result: "History") -> Iterator[str]:
    yield f"{result.name}: {count(len(result.versions), 'version')} submitted"
    yield from columns([[e.at, e.action, short(e.version), f"by: {e.actor}", e.reason or ""] for e in result.events])
    if result.runs:
        yield "Latest runs:"
        yield from columns(
            [[run.at, short(run.run), f"version {short(run.version)}", run.status] for run in result.runs[:MAX_ROWS]]
        )


@command(view=view_history)
def history(bench: "Workbench", name: Name) -> "History":
    """Show a routine's activations, undos, pauses and latest runs."""
    return bench.history(name)
