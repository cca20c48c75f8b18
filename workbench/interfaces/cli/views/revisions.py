"""Revisions and improvements."""

from collections.abc import Iterator

from workbench.base.json_values import short
from workbench.interfaces.cli.views.cases import failures, tally
from workbench.interfaces.cli.views.registry import exit_status, view
from workbench.operations.revisions import Improved, Improvements, Revised


@view.register
def _(result: Revised) -> Iterator[str]:
    yield from result.problems
    yield from failures(result.cases)
    if result.version is None:
        yield f"{result.name}: no try passed the visible cases ({result.tries} made). Nothing is staged."
        return
    how = f"on try {result.tries}" if result.tries else "with the source unchanged"
    yield f"{result.name}: {tally(result.cases)}, {how}. Withheld: {', '.join(result.withheld) or 'none'}."
    if result.passed:
        yield f"Version {short(result.version)} is staged. To see it: workbench diff {short(result.version)}"
        yield f"To put it live: workbench apply {result.name} --expect {short(result.base)}"
    else:
        yield "Nothing is staged. Add an example that teaches what the withheld case needs, and a new one to withhold."


@view.register
def _(result: Improved) -> Iterator[str]:
    fate = f"{short(result.version)} replaces" if result.version else "keeping"
    yield f"{result.name}: {fate} {short(result.baseline)} ({result.reason})."


@exit_status.register
def _(result: Improved) -> int:
    return int(result.version is None)


@view.register
def _(result: Improvements) -> Iterator[str]:
    for routine in result.routines:
        yield from view(routine)
    if not result.routines:
        yield "No routine of this project has run lately, so none was tried."


@exit_status.register
def _(result: Improvements) -> int:
    return int(any(routine.error for routine in result.routines))
