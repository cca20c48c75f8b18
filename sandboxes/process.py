"""The host's handle on one V8 worker.

It does not use sandboxes.children: a worker can start no program, and its watchdog ends it when its host dies.
"""

import os
import select
import signal
import time
from contextlib import suppress
from subprocess import PIPE, Popen
from typing import IO, TYPE_CHECKING, NamedTuple, cast

import msgspec

from sandboxes.bootstrap import ENVIRONMENT, isolated_command
from sandboxes.outcomes import Errored, Report
from sandboxes.wire import Frame, Kind, WorkerLost, receive, send

if TYPE_CHECKING:
    from sandboxes.program import Limits, Program

SLOTS = 12
# A worker that is running a routine reports several times a second, however small its share of a busy machine is.
SILENT_SECONDS = 60
ABORTS = {-signal.SIGABRT, -signal.SIGTRAP, -signal.SIGILL}


class Stop(NamedTuple):
    """A run exceeded a limit, which ended its worker. `run` is its position in the batch, if that is known."""

    run: int | None
    report: Report


class Worker:
    def __init__(self, memory_mb: int) -> None:
        self._process = Popen(
            isolated_command("sandboxes.worker", "py_mini_racer", os.getpid(), memory_mb),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            bufsize=0,
            env=ENVIRONMENT,
            cwd="/",
            start_new_session=True,  # keeps Ctrl-C away: the host decides what an interruption ends
        )
        self._requests = cast("IO[bytes]", self._process.stdin)
        self._replies = cast("IO[bytes]", self._process.stdout)
        self._poll = select.poll()
        self._poll.register(self._replies, select.POLLIN)
        self._ready = False
        self._slow: int | None = None
        self.memory_mb = memory_mb
        self.slots: dict[str, int] = {}  # least recently used first
        self.alive = True
        self.deadline = time.monotonic()
        self.cpu_seconds = 0.0

    def fileno(self) -> int:
        return self._replies.fileno()

    def is_ready(self) -> bool:
        """Whether an idle worker could start at once. If the worker has died, this closes it."""
        while self.alive and self._poll.poll(0):
            try:
                self._ready = receive(self._replies).kind == Kind.READY
            except EOFError:
                self.close()
        return self.alive and self._ready

    def send(self, kind: Kind, program: "Program", payload: bytes) -> None:
        self._slow = None
        self._limits = program.limits
        self._extend_deadline()
        slot = self.slots.pop(program.key, None)
        with suppress(BrokenPipeError):  # receive() finds out why
            if slot is None:
                slot = len(self.slots) if len(self.slots) < SLOTS else self.slots.pop(next(iter(self.slots)))
                code = msgspec.json.encode([program.web_globals, program.javascript, program.limits])
                send(self._requests, Kind.LOAD, slot, code)
            self.slots[program.key] = slot
            send(self._requests, kind, slot, payload)

    def _extend_deadline(self) -> None:
        self.deadline = time.monotonic() + SILENT_SECONDS

    def probe(self) -> dict[str, bool]:
        self._extend_deadline()
        send(self._requests, Kind.PROBE)
        return msgspec.json.decode(cast("bytes", self.reply()), type=dict[str, bool])

    def reply(self) -> bytes | Stop:
        while (reply := self.receive()) is None:
            pass
        return reply

    def receive(self) -> bytes | Stop | None:
        """Wait for one frame. None means that it was not yet the reply. Raises WorkerLost."""
        if not self._poll.poll(max(self.deadline - time.monotonic(), 0) * 1000):
            self.close()
            raise WorkerLost("it stopped answering")
        try:
            frame = receive(self._replies)
        except EOFError:
            return self._explain_death()
        return self._interpret(frame)

    def _interpret(self, frame: Frame) -> bytes | Stop | None:
        self._ready = True
        if frame.kind == Kind.SLOW:
            self._slow = frame.number
        if frame.kind in (Kind.READY, Kind.SLOW):
            self._extend_deadline()
            return None
        if frame.kind != Kind.REPLY:
            self.close()
        if frame.kind != Kind.STOPPED:
            self.cpu_seconds = frame.number / 1e6
            return frame.payload
        limit, report_json = msgspec.json.decode(frame.payload)
        try:
            report = msgspec.json.decode(report_json, type=Report)
        except msgspec.DecodeError:  # it was read while it was being written
            report = Report()
        report.outcome = report.outcome or past_limit(limit, self._limits)
        return Stop(frame.number, report)

    def _explain_death(self) -> Stop:
        said = cast("IO[bytes]", self._process.stderr).read().decode(errors="replace").strip()
        status = self._process.wait()
        self.close()
        if status == -signal.SIGPROF:
            return Stop(self._slow, Report(past_limit("timeout", self._limits)))
        # V8 prints a reason before it aborts. After a signal from outside, nothing is printed.
        if status in ABORTS and said and self._ready:
            return Stop(self._slow, Report(past_limit("memory", self._limits)))
        cause = f"it got signal {-status}" if status < 0 else f"it exited with status {status}"
        raise WorkerLost(f"{cause}: {said[-600:]}" if said else cause)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            with self._process:
                self._process.kill()


def past_limit(code: str, limits: "Limits") -> Errored:
    """The outcome of a run that exceeded a limit. `code` is "timeout" or "memory"."""
    if code == "timeout":
        used, setting = f"{limits.cpu_ms} ms of CPU time", "cpu_ms"
    else:
        used, setting = f"{limits.memory_mb} MB of memory", "memory_mb"
    return Errored(code, f"The routine used more than {used}. Make it use less, or raise limits.{setting}.")
