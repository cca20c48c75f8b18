"""Idle workers, kept for the next run. A busy worker belongs to one run, so nested runs never wait for each other."""

import os
import threading
import time
from typing import TYPE_CHECKING

from sandboxes.process import Worker

if TYPE_CHECKING:
    from sandboxes.program import Program

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
ALWAYS_KEPT = 2 * CORES
IDLE_SECONDS = 10


class Pool:
    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._lock = threading.Lock()
        self._owner = os.getpid()
        self._closed = False

    def warm(self, memory_mb: int = 128) -> None:
        """Start a worker in the background, so that it is ready when it is needed."""
        self.give_back(Worker(memory_mb))

    def take(self, program: "Program") -> Worker:
        return self._take_idle(program, ready=False) or Worker(program.limits.memory_mb)

    def take_ready(self, program: "Program") -> Worker | None:
        """A worker that can start at once. Where there is none, one is started for the next time."""
        worker = self._take_idle(program, ready=True)
        if not worker and not any(idle.memory_mb == program.limits.memory_mb for idle in self._idle):
            self.warm(program.limits.memory_mb)
        return worker

    def _take_idle(self, program: "Program", ready: bool) -> Worker | None:
        with self._lock:
            if self._owner != os.getpid():  # after a fork, the workers are the parent's
                self._idle, self._owner = [], os.getpid()
            fitting = [worker for worker in reversed(self._idle) if worker.memory_mb == program.limits.memory_mb]
            fitting.sort(key=lambda worker: program.key not in worker.slots)
            chosen = next((worker for worker in fitting if worker.is_ready()), None)
            if not chosen and not ready:
                chosen = next((worker for worker in fitting if worker.alive), None)
            self._idle = [worker for worker in self._idle if worker.alive and worker is not chosen]
            return chosen

    def give_back(self, worker: Worker) -> None:
        now = worker.idle_since = time.monotonic()
        with self._lock:
            if self._closed:
                worker.close()
            elif worker.alive:
                self._idle.append(worker)
            while len(self._idle) > ALWAYS_KEPT and now - self._idle[0].idle_since > IDLE_SECONDS:
                self._idle.pop(0).close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle and self._owner == os.getpid():
                self._idle.pop().close()
