"""Running a routine on fresh inputs and failing calls, and shrinking each failure to a small case."""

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
from workbench.acceptance.audit.mutants import exceeds_limit, with_short_timeout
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
BATCH_SIZE = 250
MAX_FAILURES = 10
MAX_KILLED_WORKERS = 6
SHRINK_ROUNDS, SHRINK_CHOICES = 40, 100


class Failure(Struct):
    """One way in which the routine broke. `case` repeats it, and lacks only a name and an expectation."""

    id: str
    code: str
    message: str
    place: str | None
    failed_call: str | None  # the capability that was made to fail, if one was
    case: dict[str, Any]


class Fuzz(Struct):
    """The result of fuzzing a routine."""

    runs: int
    not_judged: int  # they needed a call that no case records
    failures: list[Failure]
    completed: int
    new_outputs: int  # distinct outputs that no case expects


class Fuzzer:
    """Searches for inputs that break a routine. A trial is a generated case whose expectation is ignored."""

    def __init__(self, pool: Pool, routine: Routine, seed: int) -> None:
        self._pool = pool
        self._routine = routine
        self._random = Random(seed)
        self._cases = routine.task.cases
        self._inputs = Inputs(
            routine.contract.input_schema, list(leaves([case.input for case in self._cases])), self._random
        )
        batch = Batch(pool, routine.program, [self._job(case) for case in self._cases[:BATCH_SIZE]])
        with reporting_lost_workers:
            list(batch)
        self._program = with_short_timeout(routine, batch.cpu_seconds)
        self._killed = 0

    def run(self, count: int) -> Fuzz:
        """Run up to `count` trials."""
        result = Fuzz(0, 0, [], 0, 0)
        found: dict[str, list[Case]] = {}
        outputs: set[str] = set()
        expected = {
            digest(canonical(case.expected.output)) for case in self._cases if case.expected.output is not UNSET
        }
        trials = islice(self._trials(count), count)
        while self._killed < MAX_KILLED_WORKERS and (part := list(islice(trials, BATCH_SIZE))):
            for trial, outcome in self._outcomes(part):
                result.runs += 1
                if outcome is None:
                    result.not_judged += 1
                elif isinstance(outcome, Completed):
                    result.completed += 1
                    outputs.add(digest(canonical(outcome.output)))
                elif isinstance(outcome, Errored):
                    found.setdefault(_failure_id(trial, outcome), []).append(trial)
        result.new_outputs = len(outputs - expected)
        failures: dict[str, Failure] = {}
        for alike in islice(found.values(), MAX_FAILURES):
            # A trial that was only too slow for the short time limit may end well, or in another way.
            for trial in alike[:MAX_KILLED_WORKERS]:
                if failure := self._confirmed(trial):
                    small = self._confirmed(self._shrunk(failure.id, trial))
                    failures.setdefault(failure.id, small if small and small.id == failure.id else failure)
                    break
        result.failures = list(failures.values())
        return result

    def _trials(self, count: int) -> Iterator[Case]:
        """Distinct trials that fit the input schema. A trial's name says which call was made to fail, if one was."""
        failing = ((case, at) for case in self._cases for at, call in enumerate(case.calls) if call.error is UNSET)
        for case, at in islice(failing, count // 4):
            name = case.calls[at].name
            error = CallError(usual_error(name), "The audit made this call fail.")
            yield replace(_with_answer(case, at, result=UNSET, error=error), name=name)
        seen = {self._job(case) for case in self._cases}
        for _ in range(max(count // BATCH_SIZE, 1) * 5):  # a narrow schema has few inputs, so the search must end
            fresh = self._valid([self._fresh(case) for case in self._random.choices(self._cases, k=BATCH_SIZE)])
            for trial in fresh:
                key = self._job(trial)
                if key not in seen:
                    seen.add(key)
                    yield trial

    def _fresh(self, case: Case) -> Case:
        """The case with a new input, or with another result for one of its calls."""
        random, inputs = self._random, self._inputs
        answered = [at for at, call in enumerate(case.calls) if call.error is UNSET and random.random() < 0.7]
        if answered:
            at = random.choice(answered)
            result = inputs.varied(inputs.varied(case.calls[at].result, keep_keys=True), keep_keys=True)
            text = input_text(result)
            if isinstance(text, bytes):
                return replace(_with_answer(case, at, result=decode(text)), name="")
        value = inputs.generated() if random.random() < 0.4 else inputs.varied(case.input)
        if random.random() < 0.3:
            value = inputs.varied(value)
        return replace(case, name="", input=value)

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
                if exceeds_limit(report):
                    self._killed += 1
                if self._killed >= MAX_KILLED_WORKERS:
                    break
        return zip(trials, self._routine.outcomes(reports), strict=False)

    def _shrunk(self, failure_id: str, trial: Case) -> Case:
        """The smallest trial that is found to fail in the same way."""
        self._killed = 0
        for _ in range(SHRINK_ROUNDS):
            simpler = self._valid(list(islice(_smaller_trials(trial), SHRINK_CHOICES)))
            failing = (
                one
                for one, outcome in self._outcomes(simpler)
                if isinstance(outcome, Errored) and _failure_id(one, outcome) == failure_id
            )
            better = next(failing, None)
            if better is None:
                break
            trial = better
            if self._killed >= MAX_KILLED_WORKERS:
                break
        return trial

    def _confirmed(self, trial: Case) -> Failure | None:
        """Run a trial under the contract's own limits, and record its calls. None if it does not fail there."""
        invocation = Invocation(self._pool, self._routine, trial.input, instant_ms(trial.now or NOW), trial.seed)
        outcome = invocation.drive(Answers(trial.calls, self._routine.task.mode))
        trace = invocation.trace()
        if not (isinstance(outcome, Errored) and trace) or outcome.message.endswith(NOT_RECORDED):
            return None
        made = msgspec.json.decode(trace, type=Trace)
        case = msgspec.to_builtins({"input": made.input, "calls": made.calls, "now": made.now, "seed": made.seed})
        return Failure(
            _failure_id(trial, outcome), outcome.code, outcome.message, outcome.place, trial.name or None, case
        )


def _failure_id(trial: Case, outcome: Errored) -> str:
    """Errors count as one failure if they have the same code, the same place and the same failed call."""
    return digest(encode([outcome.code, outcome.place, trial.name]))[:6]


def _with_answer(case: Case, at: int, **answer: Any) -> Case:
    return replace(case, calls=[*case.calls[:at], replace(case.calls[at], **answer), *case.calls[at + 1 :]])


def _smaller_trials(trial: Case) -> Iterator[Case]:
    yield from (replace(trial, input=value) for value in islice(smaller(trial.input), SHRINK_CHOICES // 2))
    for at, call in enumerate(trial.calls):
        yield from (_with_answer(trial, at, result=value) for value in smaller(call.result, keep_keys=True))
