"""Evaluations, and why a case failed."""

from collections.abc import Iterator, Sequence

from workbench.acceptance.differences import explanation
from workbench.base.json_values import short
from workbench.base.junit import Check, junit
from workbench.errors import WorkbenchError
from workbench.interfaces.cli.views.registry import count, exit_status, view
from workbench.operations.activation import Pushed
from workbench.operations.folders import Tested, TestReport
from workbench.routines.version import CaseResult, Evaluation

MAX_FAILURES = 10


def failures(cases: Sequence[CaseResult]) -> Iterator[str]:
    failed = [case for case in cases if not case.passed]
    for case in failed[:MAX_FAILURES]:
        yield f"FAIL {case.name}" + ("" if case.origin == "user" else f" ({case.origin})")
        yield from (f"  {line}" for line in explanation(case))
    if len(failed) > MAX_FAILURES:
        yield f"... and {len(failed) - MAX_FAILURES:,} more; --json shows them all."


def tally(cases: Sequence[CaseResult]) -> str:
    return f"{sum(case.passed for case in cases):,} of {count(len(cases), 'case')} passed"


@view.register
def _(result: Evaluation) -> Iterator[str]:
    yield from failures(result.cases)
    yield f"Version {short(result.version)}: {tally(result.cases)} (evaluated {result.evaluated_at})."


@view.register
def _(result: Pushed) -> Iterator[str]:
    yield from failures(result.cases)
    fate = "is now active" if result.changed else "was already active" if result.passed else "was not activated"
    yield f"{result.name}: {tally(result.cases)}. Version {short(result.version)} {fate}."


@view.register
def _(result: TestReport) -> Iterator[str]:
    for routine in result.routines:
        yield from failures(routine.cases)
        yield from (f"FAIL {routine.name}: {change}" for change in routine.changes)
        if routine.note:
            yield f"{routine.name}: {routine.note}"
        if routine.error:
            yield f"{routine.folder}: {routine.error['code']}: {routine.error['message']}"
        elif routine.cases:
            yield f"{routine.name}: {tally(routine.cases)}."


@exit_status.register
def _(result: TestReport) -> int:
    return 2 if any(routine.error for routine in result.routines) else int(not result.passed)


def junit_of(result: TestReport | WorkbenchError) -> bytes:
    if isinstance(result, WorkbenchError):
        return junit({"workbench test": [Check(result.code, "error", result.message)]})
    return junit({f"{routine.name} ({routine.folder})": list(_checks(routine)) for routine in result.routines})


def _checks(routine: Tested) -> Iterator[Check]:
    for case in routine.cases:
        yield Check(case.name, "passed") if case.passed else Check(case.name, "failure", "\n".join(explanation(case)))
    if routine.note:
        yield Check("the cases ask enough", "skipped", routine.note)
    if routine.changes:
        yield Check("the cases ask enough", "failure", "\n".join(routine.changes))
    if routine.error:
        yield Check(routine.error["code"], "error", routine.error["message"])
