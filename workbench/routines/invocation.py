"""One live run, as a step machine that synchronous and asynchronous hosts both drive."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from typing import Any

from sandboxes.live import LiveRun
from sandboxes.outcomes import Errored, HostCall, Outcome, Report
from sandboxes.pool import Pool
from sandboxes.process import past_limit
from workbench.base.documents import MB
from workbench.base.json_values import NotJson, canonical, encode
from workbench.errors import CapabilityError, Denied, Refusal, reporting_lost_workers
from workbench.fixtures.trace import encode_trace
from workbench.routines.routine import Routine, input_text

MAX_TRACE_MB = 32


class Invocation:
    """Ask for `next_call`, then `answer` or `reject` it, until there is none and `outcome` is set. Then `close`.

    `drive` and `drive_async` do all of that. Raises Refusal for a bad input, and HostFailure for a lost worker.
    """

    outcome: Outcome

    def __init__(self, pool: Pool, routine: Routine, value: Any, now_ms: int, seed: int) -> None:
        self.routine = routine
        self.now_ms = now_ms
        self.seed = seed
        self.log: Sequence[str] = ()
        self.ended = False
        [text] = routine.checked_inputs([input_text(value)])
        if isinstance(text, Refusal):
            raise text
        self._input = text
        self._run = LiveRun(pool, routine.program)
        self._started = False
        self.round: deque[HostCall] = deque()  # the calls of this round that are still to be answered
        self._answers: list[bytes] = []
        self._round_size = 0
        self._calls: list[bytes] = []
        self._trace_size = len(self._input)

    def drive(self, perform: Callable[[str, Any], Any]) -> Outcome:
        """`perform` takes a capability's name and input. It returns the result, or raises CapabilityError."""
        with closing(self):
            while request := self.next_call():
                try:
                    self.answer(perform(request.name, request.input))
                except CapabilityError as error:
                    self.reject(error)
        return self.outcome

    async def drive_async(self, perform: Callable[[str, Any], Awaitable[Any]]) -> Outcome:
        with closing(self):
            while request := self.next_call():
                try:
                    self.answer(await perform(request.name, request.input))
                except CapabilityError as error:
                    self.reject(error)
        return self.outcome

    def next_call(self) -> HostCall | None:
        if not self.round and not self.ended:
            with reporting_lost_workers:
                answers, self._answers = self._answers, []
                self._round_size = 0
                if self._started:
                    report = self._run.resume(answers)
                else:
                    report = self._run.start(self._input, self.now_ms, self.seed)
            self._started = True
            self._take(report)
        if self.ended:
            return None
        # Encoded now, because a capability may change what it is given.
        self._asked = b'{"name":%b,"input":%b,' % (encode(self.round[0].name), encode(self.round[0].input))
        return self.round[0]

    def _take(self, report: Report) -> None:
        self.log = report.log
        [outcome] = self.routine.outcomes([report])
        if outcome is None:
            self.round.extend(report.calls)
        else:
            self._stop(outcome)

    def answer(self, result: Any) -> None:
        try:
            self._settle(b'"result":%b}' % canonical(result))
        except NotJson as error:
            self.reject(CapabilityError("invalid_result", f"{error.describe('result')}."))

    def reject(self, error: CapabilityError) -> None:
        message = error.message.encode(errors="replace").decode()
        if isinstance(error, Denied):
            self._stop(Errored("denied", message, self.routine.place(self.round[0].stack)))
        else:
            self._settle(b'"error":%b}' % encode({"code": error.code, "message": message}))

    def _settle(self, answer: bytes) -> None:
        self.round.popleft()
        self._answers.append(b"{" + answer)
        self._trace_size += len(self._asked) + len(answer)
        if self._trace_size <= MAX_TRACE_MB * MB:
            self._calls.append(self._asked + answer)
        self._round_size += len(answer)
        limits = self.routine.contract.limits
        if self._round_size > limits.memory_mb * MB:  # the routine could not hold these answers, so collect no more
            self._stop(past_limit("memory", limits))

    def _stop(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.ended = True
        with reporting_lost_workers:
            if last := self._run.abandon():
                self.log = last.log

    def trace(self, ending: Outcome | None = None) -> bytes | None:
        """The run's trace, unless it is too large to keep. A run that has not ended needs an `ending`."""
        if self._trace_size > MAX_TRACE_MB * MB:
            return None
        return encode_trace(self._input, self.now_ms, self.seed, self._calls, ending or self.outcome, self.log)

    def close(self) -> None:
        self._run.close()
