"""Wording and layout that several views share. `--help` imports this file, so it imports inside functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sandboxes.outcomes import Outcome
    from workbench.routines.version import CaseResult

MAX_FAILURES = 10


def short(record_id: str | None) -> str:
    from workbench.base import json_values

    return json_values.short(record_id)


def count(number: int, noun: str) -> str:
    """A number with its noun, as in "1 case" or "2,000 cases"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The rows as lines, with their cells aligned."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def passed_count(cases: Sequence[CaseResult]) -> str:
    return f"{sum(case.passed for case in cases):,} of {count(len(cases), 'case')} passed"


def failure_lines(cases: Sequence[CaseResult]) -> Iterator[str]:
    from workbench.acceptance.differences import explanation

    failed = [case for case in cases if not case.passed]
    for case in failed[:MAX_FAILURES]:
        yield f"FAIL {case.name}" if case.origin == "user" else f"FAIL {case.name} ({case.origin})"
        yield from (f"  {line}" for line in explanation(case))
    if len(failed) > MAX_FAILURES:
        yield f"... and {len(failed) - MAX_FAILURES:,} more; --json shows them all."


def outcome_lines(outcome: Outcome) -> Iterator[str]:
    from sandboxes.outcomes import Errored
    from workbench.acceptance.differences import ending

    yield ending(outcome)
    if isinstance(outcome, Errored) and outcome.place:
        yield f"  at {outcome.place}"
