"""Traces, and the cases made of them."""

from collections.abc import Iterator

from sandboxes.outcomes import Errored
from workbench.acceptance.differences import ending
from workbench.acceptance.replay import Replayed
from workbench.base.json_values import preview, short
from workbench.interfaces.cli.views.registry import count, exit_status, view
from workbench.interfaces.cli.views.runs import explained
from workbench.operations.cases import Frozen, Recorded
from workbench.operations.traces import Pruned, Tracing

MAX_COPIED = 12


@view.register
def _(result: Replayed) -> Iterator[str]:
    yield from (f"log: {line}" for line in result.log)
    yield from explained(result.outcome)
    yield from (f"  {found.worded()}" for found in result.differences)
    verdict = "the same as recorded" if result.same else f"not as recorded ({ending(result.recorded)})"
    yield f"Run {short(result.run)} on version {short(result.version)}: {verdict}."


@exit_status.register
def _(result: Replayed) -> int:
    return int(not result.same or result.outcome.status != "completed")


@view.register
def _(result: Frozen) -> Iterator[str]:
    yield f"Added the case {result.case!r} to {result.file} ({result.evidence})."
    yield f"It expects {preview(result.expected, 400)}. If that is wrong, correct it there."
    if result.effects:
        yield f"It also expects the run's {', '.join(result.effects)} calls. If those were wrong, correct `calls`."
    if result.replaced:
        yield f"Credentials were replaced with made-up values: {', '.join(result.replaced)}."
        yield "If the routine computes something from one, correct the case there."
    yield "This real data is now in the file. Read it before you commit it:"
    yield from (f"  {copied.what} ({count(copied.bytes, 'byte')})" for copied in result.copied[:MAX_COPIED])
    if rest := result.copied[MAX_COPIED:]:
        yield f"  and {len(rest):,} more ({count(sum(copied.bytes for copied in rest), 'byte')})"


@view.register
def _(result: Recorded) -> Iterator[str]:
    yield from (f"log: {line}" for line in result.log)
    yield from explained(result.outcome)
    yield from (f"  {write}" for write in result.writes)
    if result.run:
        yield f"  run {short(result.run)}"
    if result.note:
        yield result.note
    if result.frozen:
        yield from view(result.frozen)
    elif isinstance(result.outcome, Errored) and result.outcome.code == "denied":
        yield "No case was added."
    else:
        yield "No case was added. Repair the draft, or say what it should give: --output or --expected."


@exit_status.register
def _(result: Recorded) -> int:
    return int(result.frozen is None)


@view.register
def _(result: Tracing) -> Iterator[str]:
    yield "Runs keep traces." if result.traces else "New runs keep no trace. `workbench prune` erases the old ones."


@view.register
def _(result: Pruned) -> Iterator[str]:
    yield f"{count(result.pruned, 'trace')} erased."
    if result.note:
        yield result.note
