"""Many runs of one program, each with a table of recorded answers, spread over the cores."""

import heapq
import select
import time
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from sandboxes.outcomes import Report
from sandboxes.pool import CORES, Pool
from sandboxes.process import Stop, Worker
from sandboxes.program import Program
from sandboxes.wire import Kind

# The most that a worker is sent at once.
SHARE_JOBS = 250
SHARE_BYTES = 1 << 18
_decode = msgspec.json.Decoder(list[Report]).decode

Span = tuple[int, int]
Json = bytes | msgspec.Raw


def job(input_json: Json, now_ms: int | None, seed: int, calls: Iterable[Json] = (), in_order: bool = True) -> bytes:
    """Encode one run for a Batch. Each call is a JSON object with `name`, `input`, and `result` or `error`."""
    now = b"null" if now_ms is None else b"%d" % now_ms
    return b"[%b,%b,%d,%d,[%b]]" % (input_json, now, seed, in_order, b",".join(calls))


class Batch:
    """Iterating gives one report for each job, in order. A report with `calls` means that an answer was missing.

    If a job exceeds a limit and so ends its worker, only that job fails. The others run again. Raises WorkerLost.
    """

    def __init__(self, pool: Pool, program: Program, jobs: Sequence[bytes]) -> None:
        self._pool = pool
        self._program = program
        self._jobs = jobs
        self._todo: list[Span] = [(at, min(at + SHARE_JOBS, len(jobs))) for at in range(0, len(jobs), SHARE_JOBS)]
        self._busy: dict[Worker, Span] = {}
        self._done: dict[int, list[Report]] = {}
        self._received = 0
        self.cpu_seconds = 0.0

    def __iter__(self) -> Iterator[Report]:
        position = 0
        try:
            self._assign()
            while self._busy:
                self._collect()
                self._assign()
                while reports := self._done.pop(position, None):
                    position += len(reports)
                    yield from reports
        finally:
            for worker in self._busy:
                worker.close()

    def parts(self, size: int) -> Iterator[list[Report]]:
        """The reports in lists that each hold about `size` bytes of JSON."""
        part = []
        for report in self:
            part.append(report)
            if self._received > size:
                yield part
                part, self._received = [], 0
        yield part

    def _assign(self) -> None:
        while self._todo and len(self._busy) < CORES:
            worker = self._pool.take_ready(self._program) if self._busy else self._pool.take(self._program)
            if worker is None:
                return
            start, end = heapq.heappop(self._todo)
            stop, size = start + 1, len(self._jobs[start])
            while stop < end and size + len(self._jobs[stop]) < SHARE_BYTES:
                size += len(self._jobs[stop])
                stop += 1
            self._queue((stop, end))
            self._busy[worker] = start, stop
            worker.send(Kind.BATCH, self._program, b"[%b]" % b",".join(self._jobs[start:stop]))

    def _collect(self) -> None:
        poll = select.poll()
        for worker in self._busy:
            poll.register(worker, select.POLLIN)
        # Wake now and then while a core is unused: a worker may have become ready.
        readable = dict(poll.poll(20 if self._todo and len(self._busy) < CORES else 1000))
        for worker in list(self._busy):
            if worker.fileno() in readable or worker.deadline < time.monotonic():
                reply = worker.receive()
                if reply is not None:
                    self._settle(reply, *self._busy.pop(worker))
                    self.cpu_seconds += worker.cpu_seconds
                    self._pool.give_back(worker)

    def _settle(self, reply: bytes | Stop, start: int, end: int) -> None:
        if not isinstance(reply, Stop):
            self._done[start] = _decode(reply)
            self._received += len(reply)
            rest = start + len(self._done[start])
            middle = (rest + end) // 2
            self._queue((rest, middle), (middle, end))
        elif reply.run is None and end - start > 1:  # run each job alone, to find the one that ended the worker
            self._queue(*((alone, alone + 1) for alone in range(start, end)))
        else:
            failed = start + (reply.run or 0)
            self._done[failed] = [reply.report]
            self._queue((start, failed), (failed + 1, end))

    def _queue(self, *spans: Span) -> None:
        for start, end in spans:
            if start < end:
                heapq.heappush(self._todo, (start, end))
