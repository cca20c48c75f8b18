"""A version together with its task: all that is needed to run it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection

from sandboxes.outcomes import Completed, Errored, Outcome, Report, Request, WorkerLost
from sandboxes.program import Program
from workbench.documents import check_size
from workbench.errors import HostFailure, Refusal
from workbench.routines import records
from workbench.routines.source_map import SourceMap
from workbench.routines.task import Task
from workbench.routines.version import Version
from workbench.values import NotJson, canonical

MAX_INPUT_MB = 32


class Routine:
    def __init__(self, task: Task, version: Version) -> None:
        self.task = task
        self.version = version
        self.name = task.name
        self.contract = task.contract
        self.program = Program(version.id, version.code.javascript, task.contract.limits, version.code.web_globals)
        self.place = SourceMap(version.code).place

    def checked_input(self, value: Any) -> bytes:
        """The input as canonical JSON. Raises Refusal."""
        try:
            text = canonical(value)
        except NotJson as error:
            raise Refusal(error.code("invalid_input"), f"{error.describe('input')}.") from None
        check_size(len(text), MAX_INPUT_MB, "The input")
        if problem := self.task.input_schema.problem(value, "input"):
            raise Refusal("invalid_input", f"{problem}. `workbench show {self.name}` gives the input's schema.")
        return text

    def denial(self, requests: Iterable[Request]) -> Errored | None:
        """The outcome of a round that holds an undeclared call."""
        for request in requests:
            if request.name not in self.contract.capabilities:
                message = f"The contract does not declare {request.name[:200]}. Add it to `capabilities`."
                return Errored("denied", message, self.place(request.stack))
        return None

    def outcome(self, report: Report) -> Outcome:
        """A finished run's outcome, with its output checked against the schema and an error given its place."""
        outcome = report.outcome
        assert outcome is not None
        if isinstance(outcome, Errored):
            outcome.place = self.place(report.stack)
        elif isinstance(outcome, Completed) and (problem := self.task.output_schema.problem(outcome.output, "output")):
            return Errored("invalid_output", f"{problem}. Correct the routine or the output_schema.")
        return outcome


def load_routine(connection: Connection, version_id: str) -> Routine:
    version = records.load_version(connection, version_id)
    return Routine(records.load_task(connection, version.code.task), version)


@contextmanager
def reporting_lost_workers() -> Iterator[None]:
    try:
        yield
    except WorkerLost as error:
        message = f"A sandbox worker was lost: {error}. This is no verdict on the routine. Try again."
        raise HostFailure("worker_lost", message) from error
