"""A version together with its task: all that is needed to run it."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection

from sandboxes.outcomes import Completed, Errored, HostCall, Outcome, Report
from sandboxes.program import Program
from workbench.base.documents import check_size
from workbench.base.json_values import NotJson, canonical, decode
from workbench.errors import Refusal
from workbench.routines import records
from workbench.routines.compiler.source_map import SourceMap
from workbench.routines.task import ContractSchema, Task
from workbench.routines.version import Version

MAX_INPUT_MB = 32


class Approval(NamedTuple):
    """The task and version that a person last chose in the project `owner`. Both are None if there is none."""

    owner: str
    task: str | None
    version: str | None


class Routine:
    """A task and one of its versions. It checks the inputs and outputs of runs against the contract."""

    limited_to: Approval | None = None  # set when a version that no person chose is admitted to run

    def __init__(self, task: Task, version: Version) -> None:
        self.task = task
        self.version = version
        self.name = task.name
        self.contract = task.contract
        self.program = Program(version.id, version.code.javascript, task.contract.limits, version.code.web_globals)
        self.place = SourceMap(version.code).place
        self._input_schema = ContractSchema(task.contract, "input")
        self._output_schema = ContractSchema(task.contract, "output")

    def for_task(self, task: Task) -> "Routine":
        """The same code, as a version of another task."""
        return Routine(task, Version.of(msgspec.structs.replace(self.version.code, task=task.id)))

    def limited(self, approval: Approval) -> "Routine":
        """A copy that may reach only what `approval` covers."""
        routine = copy.copy(self)
        routine.limited_to = approval
        return routine

    def checked_inputs(self, texts: Sequence[bytes | Refusal]) -> list[bytes | Refusal]:
        """Check results of `input_text` against the input schema. Each one that breaks it becomes a Refusal."""
        problems = self._input_schema.problems([decode(text) for text in texts if isinstance(text, bytes)])
        checked = list(texts)
        for index, text in enumerate(texts):
            if isinstance(text, bytes) and (problem := next(problems)):
                advice = f"`workbench show {self.name}` gives the input's schema."
                checked[index] = Refusal("invalid_input", f"{problem}. {advice}")
        return checked

    def _denial(self, requests: Iterable[HostCall]) -> Errored | None:
        """The `denied` outcome, if the contract does not declare one of the calls."""
        for request in requests:
            if request.name not in self.contract.capabilities:
                message = f"The contract does not declare {request.name[:200]}. Add it to `capabilities`."
                return Errored("denied", message, self.place(request.stack))
        return None

    def outcomes(self, reports: Sequence[Report]) -> list[Outcome | None]:
        """How each run ended, or None for a run that waits for declared calls.

        An output is checked against its schema, and an error gets its place in the TypeScript.
        """
        outputs = [report.outcome.output for report in reports if isinstance(report.outcome, Completed)]
        problems = self._output_schema.problems(outputs)
        outcomes = []
        for report in reports:
            outcome = report.outcome
            if outcome is None:
                outcome = self._denial(report.calls)
            elif isinstance(outcome, Errored):
                outcome.place = self.place(report.stack)
            elif isinstance(outcome, Completed) and (problem := next(problems)):
                outcome = Errored("invalid_output", f"{problem}. Correct the routine or the output_schema.")
            outcomes.append(outcome)
        return outcomes


def input_text(value: Any) -> bytes | Refusal:
    """An input as canonical JSON, or why it cannot be one. A Refusal is passed through."""
    if isinstance(value, Refusal):
        return value
    try:
        text = canonical(value)
        check_size(len(text), MAX_INPUT_MB, "The input")
    except NotJson as error:
        return Refusal(error.code("invalid_input"), f"{error.describe('input')}.")
    except Refusal as refusal:
        return refusal
    return text


def load_routine(connection: Connection, version_id: str) -> Routine:
    version = records.load_version(connection, version_id)
    return Routine(records.load_task(connection, version.code.task), version)
