"""Fresh inputs and failing calls, and the small cases on which a routine breaks."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace

from sandboxes.batch import Batch, job
from sandboxes.outcomes import Completed, Errored, Outcome
from sandboxes.pool import Pool
from workbench.acceptance.audit.inputs import Inputs, smaller
from workbench.acceptance.audit.literals import leaves
from workbench.acceptance.audit.mutants import hurried
from workbench.base.instants import instant_ms
from workbench.base.json_values import canonical, decode, digest, encode
from workbench.capabilities.registry import usual_error
from workbench.errors import reporting_lost_workers
from workbench.fixtures.calls import NOT_RECORDED, Answers, CallError
from workbench.fixtures.trace import Trace
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine, input_text
from workbench.routines.task import Case

NOW = "2026-01-01T00:00:00.000Z"
PART = 250
MAX_FAILURES = 10
MAX_KILLED_WORKERS = 6
SHRINK_ROUNDS, SHRINK_CHOICES = 40, 100


class Failure(Struct):
    """`case` lacks only a name and an expectation."""

    id: str
    code: str
    message: str
    place: str | None
    failed_call: str | None  # the capability that was made to fail, if one was
    case: dict[str, Any]


class Fuzz(Struct):
    runs: int
    not_judged: int  # they needed a call that no case records
    failures: list[Failure]
    completed: int
    new_outputs: int  # distinct outputs that no case expects


class Fuzzer:
    def __init__(self, pool: Pool, routine: Routine, seed: int) -> None:
        self._pool, self._routine, self._chance = pool, routine, Random(seed)
        self._cases = routine.task.cases
        self._inputs = Inputs(
            routine.contract.input_schema, list(leaves([case.input for case in self._cases])), self._chance
        )
        batch = Batch(pool, routine.program, [self._job(case) for case in self._cases[:PART]])
        with reporting_lost_workers:
            list(batch)
        self._program = hurried(routine, batch.cpu_seconds)
        self._killed = 0

    def run(self, count: int) -> Fuzz:
        found, result = dict[str, list[Case]](), Fuzz(0, 0, [], 0, 0)
        outputs = set[str]()
        expected = {
            digest(canonical(case.expected.output)) for case in self._cases if case.expected.output is not UNSET
        }
        trials = islice(self._trials(count), count)
        while self._killed < MAX_KILLED_WORKERS and (part := list(islice(trials, PART))):
            for trial, outcome in self._outcomes(part):
                result.runs += 1
                result.not_judged += outcome is None
                if isinstance(outcome, Completed):
                    result.completed += 1
                    outputs.add(digest(canonical(outcome.output)))
                elif isinstance(outcome, Errored):
                    found.setdefault(_kind(trial, outcome), []).append(trial)
        result.new_outputs = len(outputs - expected)
        failures: dict[str, Failure] = {}
        for alike in islice(found.values(), MAX_FAILURES):
            # One that was only too slow for the hurried limit may end well, or in another way.
            for trial in alike[:MAX_KILLED_WORKERS]:
                if failure := self._for_real(trial):
                    small = self._for_real(self._shrunk(failure.id, trial))
                    failures.setdefault(failure.id, small if small and small.id == failure.id else failure)
                    break
        result.failures = list(failures.values())
        return result

    def _trials(self, count: int) -> Iterator[Case]:
        """Distinct, and valid under the schema. A trial's name says which call was made to fail."""
        failing = ((case, at) for case in self._cases for at, call in enumerate(case.calls) if call.error is UNSET)
        for case, at in islice(failing, count // 4):
            name = case.calls[at].name
            error = CallError(usual_error(name), "The audit made this call fail.")
            yield replace(_with_answer(case, at, result=UNSET, error=error), name=name)
        seen = {self._job(case) for case in self._cases}
        for _ in range(max(count // PART, 1) * 5):  # a narrow schema has only so many inputs
            fresh = self._valid([self._fresh(case) for case in self._chance.choices(self._cases, k=PART)])
            for trial in fresh:
                if (key := self._job(trial)) not in seen:
                    seen.add(key)
                    yield trial

    def _fresh(self, case: Case) -> Case:
        """A new input; or the same one, with other data behind one of its calls."""
        chance, inputs = self._chance, self._inputs
        if answered := [at for at, call in enumerate(case.calls) if call.error is UNSET and chance.random() < 0.7]:
            at = chance.choice(answered)
            result = inputs.varied(inputs.varied(case.calls[at].result, keep_keys=True), keep_keys=True)
            if isinstance(text := input_text(result), bytes):
                return replace(_with_answer(case, at, result=decode(text)), name="")
        value = inputs.made() if chance.random() < 0.4 else inputs.varied(case.input)
        return replace(case, name="", input=inputs.varied(value) if chance.random() < 0.3 else value)

    def _valid(self, trials: Sequence[Case]) -> list[Case]:
        checked = self._routine.checked_inputs([input_text(trial.input) for trial in trials])
        return [trial for trial, text in zip(trials, checked, strict=True) if isinstance(text, bytes)]

    def _job(self, trial: Case) -> bytes:
        in_order = self._routine.task.mode == "exact_calls"
        return job(canonical(trial.input), instant_ms(trial.now or NOW), trial.seed, map(encode, trial.calls), in_order)

    def _outcomes(self, trials: Sequence[Case]) -> Iterator[tuple[Case, Outcome | None]]:
        reports = []
        with reporting_lost_workers:
            for report in Batch(self._pool, self._program, list(map(self._job, trials))):
                reports.append(report)
                self._killed += isinstance(report.outcome, Errored) and report.outcome.code in ("timeout", "memory")
                if self._killed >= MAX_KILLED_WORKERS:
                    break
        return zip(trials, self._routine.outcomes(reports), strict=False)

    def _shrunk(self, kind: str, trial: Case) -> Case:
        self._killed = 0
        for _ in range(SHRINK_ROUNDS):
            simpler = self._valid(list(islice(_smaller_trials(trial), SHRINK_CHOICES)))
            failing = (
                one
                for one, outcome in self._outcomes(simpler)
                if isinstance(outcome, Errored) and _kind(one, outcome) == kind
            )
            if (better := next(failing, None)) is None:
                break
            trial = better
            if self._killed >= MAX_KILLED_WORKERS:
                break
        return trial

    def _for_real(self, trial: Case) -> Failure | None:
        """Run under the contract's own limits, which also gives the calls that it makes."""
        invocation = Invocation(self._pool, self._routine, trial.input, instant_ms(trial.now or NOW), trial.seed)
        outcome, trace = invocation.drive(Answers(trial.calls, self._routine.task.mode)), invocation.trace()
        if not (isinstance(outcome, Errored) and trace) or outcome.message.endswith(NOT_RECORDED):
            return None
        made = msgspec.json.decode(trace, type=Trace)
        case = msgspec.to_builtins({"input": made.input, "calls": made.calls, "now": made.now, "seed": made.seed})
        return Failure(_kind(trial, outcome), outcome.code, outcome.message, outcome.place, trial.name or None, case)


def _kind(trial: Case, outcome: Errored) -> str:
    """Failures of one code at one place are one failure."""
    return digest(encode([outcome.code, outcome.place, trial.name]))[:6]


def _with_answer(case: Case, at: int, **answer: Any) -> Case:
    return replace(case, calls=[*case.calls[:at], replace(case.calls[at], **answer), *case.calls[at + 1 :]])


def _smaller_trials(trial: Case) -> Iterator[Case]:
    yield from (replace(trial, input=value) for value in islice(smaller(trial.input), SHRINK_CHOICES // 2))
    for at, call in enumerate(trial.calls):
        yield from (_with_answer(trial, at, result=value) for value in smaller(call.result, keep_keys=True))
