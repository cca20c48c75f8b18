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
        routine = copy.copy(self)
        routine.limited_to = approval
        return routine

    def checked_inputs(self, texts: Sequence[bytes | Refusal]) -> list[bytes | Refusal]:
        """Each text from `input_text` as it is, or the refusal of one that breaks the schema."""
        problems = self._input_schema.problems([decode(text) for text in texts if isinstance(text, bytes)])
        return [
            Refusal("invalid_input", f"{problem}. `workbench show {self.name}` gives the input's schema.")
            if isinstance(text, bytes) and (problem := next(problems))
            else text
            for text in texts
        ]

    def _denial(self, requests: Iterable[HostCall]) -> Errored | None:
        """The outcome of a round that holds an undeclared call."""
        for request in requests:
            if request.name not in self.contract.capabilities:
                message = f"The contract does not declare {request.name[:200]}. Add it to `capabilities`."
                return Errored("denied", message, self.place(request.stack))
        return None

    def outcomes(self, reports: Sequence[Report]) -> list[Outcome | None]:
        """How each run ended, with outputs checked and errors placed. None for one that waits on declared calls."""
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
