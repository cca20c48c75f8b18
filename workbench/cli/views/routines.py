"""Routines, their history, and the project and store that hold them."""

from collections.abc import Iterator

from workbench.cli.views.registry import columns, count, view
from workbench.operations.authoring import Prepared, Submitted
from workbench.operations.catalog import History, Listing, Shown
from workbench.operations.doctor import Diagnosis
from workbench.operations.lifecycle import Paused
from workbench.operations.verifying import Verified
from workbench.projects import Project
from workbench.routines.activation import Active
from workbench.values import preview, short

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


@view.register
def _(result: Shown) -> Iterator[str]:
    yield f"{result.name}{' (paused)' if result.paused else ''}: {result.description}"
    rows = [
        [
            "version",
            f"{short(result.version)}, activated by: {result.activated_by}" if result.hint else "none is active",
        ]
    ]
    if result.hint:
        contract = result.hint.contract
        rows += [
            ["task", short(result.task)],
            ["input", preview(contract.input_schema, 2000)],
            ["output", preview(contract.output_schema, 2000)],
            ["capabilities", ", ".join(contract.capabilities) or "none"],
        ]
    for case in result.cases[:MAX_ROWS]:
        rows.append(["case", f"{case.name} ({case.origin}{', withheld' if case.withheld else ''})"])
    if len(result.cases) > MAX_ROWS:
        rows.append(["", f"... and {len(result.cases) - MAX_ROWS:,} more"])
    yield from (f"  {line}" for line in columns(rows))


@view.register
def _(result: Listing) -> Iterator[str]:
    if not result.routines:
        yield f"{result.project} has no routines yet. Add one with `workbench push FOLDER`."
    rows = [
        [
            row.name,
            (short(row.version) if row.version else "not active") + " (paused)" * row.paused,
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
