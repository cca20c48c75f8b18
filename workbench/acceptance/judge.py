"""Running a version's cases against their fixtures. Expected outcomes never enter a worker."""

import msgspec
from msgspec import Raw, Struct

from sandboxes.batch import Batch, job
from sandboxes.outcomes import Completed, Errored, Report
from sandboxes.pool import Pool
from sandboxes.program import engine_identity
from workbench.acceptance.differences import differences, outcome_differences
from workbench.base.documents import MB
from workbench.base.instants import instant_ms, instant_text, real_now_ms
from workbench.base.json_values import encode, same
from workbench.errors import reporting_lost_workers
from workbench.fixtures.calls import Call
from workbench.fixtures.matching import find_mismatch
from workbench.routines.routine import Routine
from workbench.routines.task import Expected, Origin, Task
from workbench.routines.version import FORMAT, CaseResult, Evaluation, Verdict

# Failing cases keep their outputs, calls and logs up to this much in all. After that they keep their differences.
MAX_EVIDENCE_MB = 32
LEFT_OUT = "(left out, because the evaluation is too large)"


class PackedCase(Struct, gc=False):
    """A case whose input and calls go to the worker as the bytes that were stored."""

    name: str
    input: Raw
    expected: Expected
    calls: list[Raw] = []
    origin: Origin = "user"
    withheld: bool = False
    now: str | None = None
    seed: int = 0


class _Cases(Struct):
    cases: list[PackedCase]


def judge(pool: Pool, routine: Routine) -> Evaluation:
    """Run every case. Raises HostFailure if a worker is lost, because that must not count as a failed case."""
    cases = packed_cases(routine.task)
    results = []
    room = MAX_EVIDENCE_MB * MB
    with reporting_lost_workers:
        for case, report in zip(cases, Batch(pool, routine.program, case_jobs(routine, cases)), strict=True):
            result = judge_case(routine, case, report)
            if not result.passed:
                room -= len(encode(result))
                if room < 0:
                    _drop_evidence(result)
            results.append(result)
    passed = all(result.passed for result in results)
    return Evaluation(FORMAT, routine.version.id, engine_identity(), passed, instant_text(real_now_ms()), cases=results)


def packed_cases(task: Task) -> list[PackedCase]:
    return msgspec.json.decode(task.body, type=_Cases).cases


def case_jobs(routine: Routine, cases: list[PackedCase]) -> list[bytes]:
    in_order = routine.task.mode == "exact_calls"
    return [
        job(case.input, instant_ms(case.now) if case.now else None, case.seed, case.calls, in_order) for case in cases
    ]


def judge_case(routine: Routine, case: PackedCase, report: Report) -> CaseResult:
    """Compare a worker's report with what the case expects."""
    outcome = report.outcome
    calls_left = report.answered < len(case.calls) and routine.task.mode == "exact_calls"
    # The expected output fits the schema, so an equal one needs no check.
    if type(outcome) is Completed and not calls_left and same(outcome.output, case.expected.output):
        return CaseResult(case.name, True, outcome, case.origin, case.withheld)
    [outcome] = routine.outcomes([report])
    if outcome is None or (calls_left and not isinstance(outcome, Errored)):
        return _mismatched(routine, case, report)
    found = outcome_differences(case.expected, outcome)
    result = CaseResult(case.name, not found, outcome, case.origin, case.withheld)
    if found:
        result.differences = found
        result.log = report.log
        result.place = outcome.place if isinstance(outcome, Errored) else routine.place(report.stack)
    return result


def _mismatched(routine: Routine, case: PackedCase, report: Report) -> CaseResult:
    recorded = [msgspec.json.decode(call, type=Call) for call in case.calls]
    mismatch = find_mismatch(report, recorded, routine.task.mode)
    expected, made = mismatch.expected, mismatch.made
    place = routine.place(mismatch.stack)
    if expected and made:
        found = differences("call", msgspec.structs.asdict(expected), msgspec.structs.asdict(made))
    else:
        found = outcome_differences(case.expected, report.outcome) if report.outcome else []
    outcome = Errored("fixture_mismatch", mismatch.message, place)
    return CaseResult(case.name, False, outcome, case.origin, case.withheld, found, expected, made, place, report.log)


def _drop_evidence(result: CaseResult) -> None:
    result.log = [LEFT_OUT]
    result.expected_call = result.made_call = None
    if not isinstance(result.outcome, Errored):
        fields = dict.fromkeys(result.outcome.__struct_fields__, LEFT_OUT)
        result.outcome = msgspec.structs.replace(result.outcome, **fields)


def judge_and_score(pool: Pool, routine: Routine) -> Evaluation:
    """Run every case. If they pass and the contract requires a mutation score, measure that too."""
    evaluation = judge(pool, routine)
    if evaluation.passed and routine.contract.min_mutation_score:
        from workbench.acceptance.audit.mutants import mutate
        from workbench.acceptance.audit.syntax import Syntax

        visible = Routine(routine.task.visible(), routine.version)
        evaluation.mutation_score = mutate(pool, visible, Syntax(routine.version.code)).score
    return evaluation


def shortfall(routine: Routine, verdict: Verdict) -> str | None:
    """A phrase which says that the mutation score is below the contract's minimum, or None if it is not."""
    required, score = routine.contract.min_mutation_score, verdict.mutation_score
    if score is None or score >= required:
        return None
    return f"its cases kill {score:.1%} of its mutants, and its contract requires {required:.1%}"
