"""Live runs in progress, and recording each in the history, however it ends."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self

from sqlalchemy import Connection

from sandboxes.outcomes import Errored, Outcome
from workbench.base.instants import real_now_ms
from workbench.base.json_values import short
from workbench.capabilities.live_calls import LiveCalls, Write
from workbench.database import DiskFull, put, remove
from workbench.errors import HostFailure, Refusal, Unfinished, WorkbenchError
from workbench.routines import run_history
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine
from workbench.routines.run_history import trace_budget
from workbench.store import tables
from workbench.store.disk_space import keep_reserve
from workbench.workspace import Workspace


class LiveRuns:
    """What the live runs of one workspace share."""

    def __init__(self) -> None:
        self.trace_budget = trace_budget()
        self.in_progress: set[RunInProgress] = set()
        self.stopping = False
        self._has_reserve = False

    def check_open(self, space: Workspace) -> None:
        """Raises unless a run may start, and could be recorded."""
        if self.stopping:
            raise Refusal("overloaded", "The server is stopping. Nothing was done: try again when it is back.")
        space.store.check_writable()
        if not self._has_reserve:
            self._has_reserve = True
            keep_reserve(space.store)

    def stop(self) -> list["RunInProgress"]:
        """Refuse new runs. The others go on, but record each write from now on, since the process may be killed."""
        self.stopping = True
        going_on = list(self.in_progress)
        for running in going_on:
            running.keep_so_far()
        return going_on

    def close(self) -> None:
        pass


class RunInProgress:
    """One live run. If its `with` block raises an error, the run's writes are added to the error's message.

    A draft, and a run that does not reach its end, enter the history only if they wrote.
    """

    def __init__(
        self, space: Workspace, routine: Routine, value: Any, *, effects: bool = True, draft: bool = False
    ) -> None:
        self.id, seed = draw()
        self.invocation = Invocation(space.pool, routine, value, real_now_ms(), seed)
        self.calls = LiveCalls(space, self.invocation, effects, self._on_write)
        self.note: str | None = None  # what could not be recorded
        self._space = space
        self._routine = routine
        self._draft = draft
        self._all = space.resource(LiveRuns)
        self._lock = threading.Lock()  # the thread that stops the server records it too
        self._in_history = False

    def __str__(self) -> str:
        return f"run {short(self.id)} of {self._routine.name}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if not (error and self.calls.writes):
            return
        account = f"Look at what {self} did before you repeat it:{self.listed_writes()}"
        if not isinstance(error, WorkbenchError):
            error.add_note(f"The run was cut short. {account}")
            return
        error.message = f"{error.message.removesuffix(' Try again.')} {account}"
        error.details |= {"run": self.id, "writes": self.calls.writes}
        if self.invocation.ended:
            error.details["outcome"] = self.invocation.outcome
        if isinstance(error, Refusal):  # a Refusal would mean that nothing changed
            raise Unfinished(error.code, error.message, error.details) from error

    def drive(self) -> Outcome:
        self._all.in_progress.add(self)  # before the check, so that `stop` cannot miss it
        try:
            self._all.check_open(self._space)
            return self.invocation.drive(self.calls.perform)
        finally:
            self.keep_so_far()
            self._all.in_progress.discard(self)

    def listed_writes(self) -> str:
        return "".join(f"\n  {write}" for write in self.calls.writes)

    def writes_to_report(self) -> Sequence[Write]:
        return self.calls.writes if self.calls.writes and self.invocation.outcome.status != "completed" else ()

    def record(self) -> run_history.Finished:
        """The run's record so far. A run that has not ended counts as interrupted."""
        if self.invocation.ended:
            outcome = self.invocation.outcome
        else:
            cause = "The host stopped or failed before the run ended. This is no verdict on the routine."
            outcome = Errored(run_history.INTERRUPTED, cause + self.listed_writes())
        return run_history.Finished(self.id, self.invocation.now_ms, outcome, partial(self.invocation.trace, outcome))

    def _on_write(self) -> None:
        if self._all.stopping:
            self.keep_so_far()

    def keep_so_far(self) -> None:
        """Write the run to the history, or update its entry there."""
        with self._lock:
            if self._in_history and not self.invocation.ended:
                with suppress(HostFailure), self._space.store.write(durable=False) as connection:
                    run_history.amend(connection, self.id, self.record().trace())
            elif self.calls.writes or (self.invocation.ended and not self._draft) or self._in_history:
                self.note = keep_runs(self._space, self._routine, [self.record()], self._prepare_store)
                self._in_history = True

    def _prepare_store(self, connection: Connection) -> None:
        if self._in_history:
            remove(connection, tables.runs, id=self.id)
        if self._draft:
            # Stored for replay only. They are not added to the project, so a task with no case cannot be activated.
            for table, record in (tables.tasks, self._routine.task), (tables.versions, self._routine.version):
                put(connection, table, id=record.id, body=record.body)


def draw() -> tuple[str, int]:
    """A new run ID and seed."""
    random = os.urandom(22)
    return random[:16].hex(), int.from_bytes(random[16:])


def keep_runs(
    space: Workspace,
    routine: Routine,
    finished: Sequence[run_history.Finished],
    before: Callable[[Connection], None] | None = None,
) -> str | None:
    """Record runs, and return a note on what could not be stored. The runs have happened, so no failure is raised."""
    project = space.project

    def keep(budget: int) -> None:
        with space.store.write(durable=False) as connection:
            if before:
                before(connection)
            run_history.keep(connection, project.id, routine, finished, budget)

    try:
        try:
            keep(space.resource(LiveRuns).trace_budget)
        except DiskFull as full:
            keep(0)
            return f"Note: the run has ended, and is in the history without its trace. {full.message}"
    except HostFailure as failure:
        cause = failure.message.replace(", then try again", "")
        return f"Note: the run has ended, but is not in the history. {cause}"
    return None
