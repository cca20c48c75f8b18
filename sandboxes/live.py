"""A run whose calls are answered as they come: start it, then resume it with each round's answers."""

import msgspec

from sandboxes.outcomes import Report
from sandboxes.pool import Pool
from sandboxes.process import Stop, Worker
from sandboxes.program import Program
from sandboxes.wire import Kind

_decode = msgspec.json.Decoder(Report).decode


class LiveRun:
    """Holds one worker from `start` until the run has an outcome or is closed. Each step may raise WorkerLost."""

    def __init__(self, pool: Pool, program: Program) -> None:
        self._pool = pool
        self._program = program
        self._worker: Worker | None = None

    def start(self, input_json: bytes, now_ms: int, seed: int) -> Report:
        self._worker = self._pool.take(self._program)
        return self._step(Kind.START, b"[%b,%d,%d]" % (input_json, now_ms, seed))

    def resume(self, answers: list[bytes]) -> Report:
        """Each answer is a JSON object with `result` or `error`, in the order of the calls."""
        return self._step(Kind.RESUME, b"[%b]" % b",".join(answers))

    def abandon(self) -> Report | None:
        """End the run if it waits for answers, and keep its worker. Only a run's last report has its log."""
        return self._step(Kind.RESUME, b"null") if self._worker else None

    def _step(self, kind: Kind, payload: bytes) -> Report:
        assert self._worker, "the run is not in progress"
        self._worker.send(kind, self._program, payload)
        reply = self._worker.reply()
        report = reply.report if isinstance(reply, Stop) else _decode(reply)
        if report.outcome is not None:
            self._pool.give_back(self._worker)
            self._worker = None
        return report

    def close(self) -> None:
        """If the run has not ended, kill its worker, which may be in any state."""
        if worker := self._worker:
            self._worker = None
            worker.close()
