"""Routines, their history, and the project and store that hold them."""

from collections.abc import Iterator

from workbench.base.json_values import preview, short
from workbench.interfaces.cli.views.registry import columns, count, view
from workbench.operations.activation import Paused
from workbench.operations.catalog import Found, History, Listed, Listing, Matches, Shown
from workbench.operations.maintenance import Diagnosis, Verified
from workbench.operations.versions import Prepared, Submitted
from workbench.routines.activation import Active
from workbench.store.projects import Project

MAX_ROWS = 20
PROTECTIONS = {
    "files": "A worker cannot open a file",
    "sockets": "A worker cannot open a socket",
    "programs": "A worker cannot start a program",
    "environment": "A worker has none of your environment",
}


@view.register
def _(result: Project) -> Iterator[str]:
    yield f"{result.folder} is a project."


@view.register
def _(result: Prepared) -> Iterator[str]:
    yield f"{result.name}: task {short(result.task)} is frozen, with {count(result.cases, 'case')}."


@view.register
def _(result: Submitted) -> Iterator[str]:
    yield f"{result.name}: version {short(result.version)} is stored. Next: workbench evaluate {short(result.version)}"


@view.register
def _(result: Active) -> Iterator[str]:
    yield f"{result.name}: {f'version {short(result.version)}' if result.version else 'nothing'} is active."


@view.register
def _(result: Paused) -> Iterator[str]:
    yield f"{result.name} is {'paused' if result.paused else 'no longer paused'}."


def _marks(result: Found | Listed) -> str:
    marks = [mark for mark in ("paused", "received", "shared", "excluded", "bundled") if getattr(result, mark, False)]
    return f" ({', '.join(marks)})" if marks else ""


@view.register
def _(result: Found) -> Iterator[str]:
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
        rows += _evidence(result)
    yield from (f"  {line}" for line in columns(rows))


def _evidence(result: Shown) -> Iterator[list[str]]:
    if result.activated_by:
        yield from (["task", short(result.task)], ["activated by", result.activated_by])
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


@view.register
def _(result: Matches) -> Iterator[str]:
    for found in result.routines:
        yield from view(found)
    if not result.routines:
        yield "No active routine has any of those words."


@view.register
def _(result: Listing) -> Iterator[str]:
    if not result.routines:
        yield f"{result.project} has no routines yet. Start one with `workbench new NAME`."
    rows = [
        [
            row.name,
            (short(row.version) if row.version else "not active") + _marks(row),
            row.description.partition("\n")[0],
        ]
        for row in result.routines
    ]
    yield from columns(rows)


@view.register
def _(result: History) -> Iterator[str]:
    yield f"{result.name}: {count(len(result.versions), 'version')} submitted"
    yield from columns([[e.at, e.action, short(e.version), f"by: {e.actor}", e.reason or ""] for e in result.events])
    if result.runs:
        yield "Latest runs:"
        yield from columns(
            [[run.at, short(run.run), f"version {short(run.version)}", run.status] for run in result.runs[:MAX_ROWS]]
        )


@view.register
def _(result: Verified) -> Iterator[str]:
    yield f"{count(result.checked, 'record')} checked; none is damaged."


@view.register
def _(result: Diagnosis) -> Iterator[str]:
    rows = [
        ["Engine", result.engine],
        ["Store", result.store],
        ["npm", "found" if result.npm else "missing: stored routines run, but the first submit needs it"],
        *([name, "in force" if held else "not available"] for name, held in result.mechanisms.items()),
        *([PROTECTIONS[name], "holds" if held else "DOES NOT HOLD"] for name, held in result.protections.items()),
    ]
    yield from columns(rows)
    for name, needs in result.missing_grants.items():
        yield from (f"{name}: {need}" for need in needs)
