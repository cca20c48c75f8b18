"""Where two outcomes differ, and why a case failed, in lines that a person or a model can act on."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from os.path import commonprefix
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import UNSET

from sandboxes.outcomes import Completed, Errored, Failed, NeedsAgent, Outcome
from workbench.base.json_values import json_path, preview, same
from workbench.fixtures.calls import describe
from workbench.routines.task import Expected
from workbench.routines.version import CaseResult, Difference

if TYPE_CHECKING:
    from workbench.acceptance.replay import RunChange

MAX_DIFFERENCES = 20
CONTEXT = 40
MAX_LOG_LINES = 20


def outcome_differences(expected: Expected, outcome: Outcome) -> list[Difference]:
    if expected.status != outcome.status:
        return differences("status", expected.status, outcome.status)
    return [
        difference
        for name, actual in msgspec.structs.asdict(outcome).items()
        if getattr(expected, name) is not UNSET
        for difference in differences(name, getattr(expected, name), actual)
    ]


def differences(root: str, expected: Any, actual: Any) -> list[Difference]:
    """The first places where two JSON values differ. Each path starts with `root`."""
    return list(islice(_walk(root, expected, actual), MAX_DIFFERENCES))


def _walk(path: str, expected: Any, actual: Any) -> Iterator[Difference]:
    if expected is not UNSET and actual is not UNSET and same(expected, actual):
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected | actual:
            yield from _walk(json_path(path, [key]), expected.get(key, UNSET), actual.get(key, UNSET))
    elif isinstance(expected, list) and isinstance(actual, list):
        for index, pair in enumerate(zip_longest(expected, actual, fillvalue=UNSET)):
            yield from _walk(f"{path}[{index}]", *pair)
    else:
        if isinstance(expected, str) and isinstance(actual, str):
            # Long texts are shown from just before their first difference.
            skip = len(commonprefix([expected, actual])) - CONTEXT  # noqa: RUF071
            if skip > 0:
                expected, actual = f"…{expected[skip:]}", f"…{actual[skip:]}"
        yield Difference(path, *(None if side is UNSET else preview(side) for side in (expected, actual)))


def ending(outcome: Outcome) -> str:
    """An outcome, described for a person."""
    if isinstance(outcome, Completed):
        return f"completed: {preview(outcome.output)}"
    if isinstance(outcome, Errored | Failed):
        return f"{outcome.status} {outcome.code}: {outcome.message}"
    text = f"{outcome.status}: {outcome.reason}"
    if isinstance(outcome, NeedsAgent) and outcome.context is not None:
        text += f" {preview(outcome.context, 2000)}"
    return text


def explanation(case: CaseResult) -> Iterator[str]:
    """The lines that say why a case failed."""
    if case.expected_call or case.made_call:
        for label, call in ("expected call:", case.expected_call), ("made call:    ", case.made_call):
            yield f"{label} {describe(call.name, call.input) if call else '(none)'}"
    elif case.outcome.status != "completed":
        yield ending(case.outcome)[:2000]
    status_is_clear = isinstance(case.outcome, Errored) and not case.expected_call
    for difference in case.differences:
        if difference.path != "status" or not status_is_clear:
            yield difference.worded("expected", "got")
    if case.place:
        yield f"at {case.place}"
    if len(case.log) > MAX_LOG_LINES:
        yield f"log: ({len(case.log) - MAX_LOG_LINES:,} earlier lines)"
    yield from (f"log: {line[:300]}" for line in case.log[-MAX_LOG_LINES:])


def what_changes(change: "RunChange") -> Iterator[str]:
    """The lines that say how a kept run would change under a new version."""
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
