"""Answering one run's calls from the real world, and noting what they changed."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, Literal

from msgspec import Struct

from sandboxes.outcomes import HostCall
from workbench.capabilities.permissions import plan_run_call
from workbench.capabilities.provider import NothingDone, Plan
from workbench.capabilities.registry import is_parallel
from workbench.errors import CapabilityError, Denied
from workbench.routines.invocation import Invocation
from workbench.workspace import Workspace

MAX_PARALLEL_READS = 6


class Write(Struct):
    """A call that could change something. It is `maybe` from when it is sent until a success comes back."""

    capability: str
    target: str
    state: Literal["made", "maybe"]

    def __str__(self) -> str:
        return f"{'made' if self.state == 'made' else 'may have made'}: {self.capability} {self.target}"


class LiveCalls:
    def __init__(
        self, space: Workspace, invocation: Invocation, effects: bool = True, on_write: Callable[[], None] | None = None
    ) -> None:
        """Without `effects`, a call that could change something is denied.

        `on_write` is called whenever `writes` changes, and so before each write is sent.
        """
        self._space = space
        self._invocation = invocation
        self._effects = effects
        self._on_write = on_write or (lambda: None)
        self._started_reads: deque[Future[Any]] = deque()
        self.writes: list[Write] = []

    def perform(self, name: str, call_input: Any) -> Any:
        """Carry out one call, and return its result. Raises CapabilityError, or Denied."""
        if not self._started_reads and is_parallel(name) and len(self._invocation.round) > 1:
            self._start_reads(self._invocation.round)
        if self._started_reads:
            return self._started_reads.popleft().result()
        plan = self._plan(name, call_input)
        if not plan.writes:
            return plan.carry_out()
        if not self._effects:
            advice = "To let a draft do that, add --allow-effects (`allow_effects` in Python)."
            raise Denied(f"{name} ({plan.target}) could change something. {advice}")
        write = Write(name, plan.target, "maybe")
        self.writes.append(write)
        self._on_write()
        try:
            result = plan.carry_out()
        except NothingDone:
            self.writes.pop()
            raise
        else:
            write.state = "made"
        finally:
            self._on_write()
        return result

    def _start_reads(self, requests: Sequence[HostCall]) -> None:
        """Start in parallel the reads that a routine made together. It still gets their answers in order."""
        plans = []
        for request in islice(requests, MAX_PARALLEL_READS):
            if not is_parallel(request.name):
                break
            try:
                plan = self._plan(request.name, request.input)
            except CapabilityError:  # it is raised again when its turn comes
                break
            if plan.writes:
                break
            plans.append(plan)
        threads = ThreadPoolExecutor(MAX_PARALLEL_READS)
        self._started_reads.extend(threads.submit(plan.carry_out) for plan in plans)
        threads.shutdown(wait=False)

    def _plan(self, name: str, call_input: Any) -> Plan:
        return plan_run_call(self._space, self._invocation.routine, name, call_input)
