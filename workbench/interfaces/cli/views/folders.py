"""Folders, and how versions differ."""

from collections.abc import Iterator

from workbench.acceptance.differences import what_changes
from workbench.base.json_values import short
from workbench.interfaces.cli.views.registry import columns, count, view
from workbench.operations.diffs import Diff
from workbench.operations.folders import Written
from workbench.operations.status import Status

MAX_RUNS = 10


@view.register
def _(result: Written) -> Iterator[str]:
    yield f"{result.name}: wrote {', '.join(result.files) or 'nothing'} in {result.folder}."
    if result.packages:
        yield f"It bundles {', '.join(result.packages)}. Install the same releases with npm before you push it."
    if result.source_warning:
        yield result.source_warning


@view.register
def _(result: Status) -> Iterator[str]:
    if not result.folders:
        yield "The project has no routine folders. Make one with `workbench new NAME`."
    rows = []
    for one in result.folders:
        lead = "differs in: " if one.state in ("edited", "behind") else ""
        rows.append([one.folder, one.state.replace("_", " "), lead + ", ".join(one.details)])
    yield from columns(rows)
    yield from (f"{one.folder}: {one.source_warning}" for one in result.folders if one.source_warning)


@view.register
def _(result: Diff) -> Iterator[str]:
    changes = result.changes
    yield f"{result.name}: {short(result.old)} -> {short(result.new)}{' (the same)' * (result.old == result.new)}"
    yield from result.source_warnings
    yield from (found.worded() for found in changes.contract)
    for field in "capabilities_added", "capabilities_removed", "cases_added", "cases_dropped", "cases_altered":
        if names := getattr(changes, field):
            yield f"{field.replace('_', ' ')}: {', '.join(names)}"
    if changes.source:
        yield changes.source
    if result.replayed:
        yield f"{len(result.changed_runs):,} of {count(result.replayed, 'kept run')} would change."
    for change in result.changed_runs[:MAX_RUNS]:
        yield from (f"  run {short(change.run)}: {line}" for line in what_changes(change))
