"""Why a case failed, in lines that a person or a model can act on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sandboxes.outcomes import Completed, Errored, Failed, NeedsAgent, Outcome
from workbench.fixtures.calls import describe
from workbench.routines.evaluation import CaseResult
from workbench.values import preview

if TYPE_CHECKING:
    from workbench.acceptance.replaying import RunChange

MAX_LOG_LINES = 20


def ending(outcome: Outcome) -> str:
    if isinstance(outcome, Completed):
        return f"completed: {preview(outcome.output)}"
    if isinstance(outcome, Errored | Failed):
        return f"{outcome.status} {outcome.code}: {outcome.message}"
    context = outcome.context if isinstance(outcome, NeedsAgent) else None
    return f"{outcome.status}: {outcome.reason}" + ("" if context is None else f" {preview(context, 2000)}")


def explanation(case: CaseResult) -> Iterator[str]:
    if case.expected_call or case.made_call:
        for label, call in ("expected call:", case.expected_call), ("made call:    ", case.made_call):
            yield f"{label} {describe(call.name, call.input) if call else '(none)'}"
    elif case.outcome.status != "completed":
        yield ending(case.outcome)[:2000]
    for difference in case.differences:
        if not (difference.path == "status" and isinstance(case.outcome, Errored) and not case.expected_call):
            yield difference.worded("expected", "got")
    if case.place:
        yield f"at {case.place}"
    if len(case.log) > MAX_LOG_LINES:
        yield f"log: ({len(case.log) - MAX_LOG_LINES:,} earlier lines)"
    yield from (f"log: {line[:300]}" for line in case.log[-MAX_LOG_LINES:])


def what_changes(change: "RunChange") -> Iterator[str]:
    before, after = change.before, change.after
    if after is None:
        yield "its input would be refused"
    elif after.outcome.status != before.outcome.status:
        yield f"was {ending(before.outcome)}; now {ending(after.outcome)}"
    else:
        yield from (found.worded() for found in after.differences[:3])
        if after.calls != before.calls:
            yield f"its calls would go from {before.calls:,} to {after.calls:,}"
        yield from (f"it would not call {call.name} {preview(call.input)}" for call in change.calls_dropped[:3])
