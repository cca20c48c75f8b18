"""Idle workers, kept for the next run. A busy worker belongs to one run, so nested runs never wait for each other."""

import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar
from weakref import WeakSet

from sandboxes.process import Worker

if TYPE_CHECKING:
    from sandboxes.program import Program

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS_KEPT = 4
IDLE_SECONDS = 10


class Process(Protocol):
    @property
    def alive(self) -> bool: ...

    def close(self) -> None: ...


P = TypeVar("P", bound=Process)


class IdleProcesses(Generic[P]):
    """Processes that wait for work. Each is closed after IDLE_SECONDS, except the `kept` that were used last."""

    def __init__(self, kept: int) -> None:
        self._kept = kept
        self.forget()
        _all_idle.add(self)

    def forget(self) -> None:
        self._since: dict[P, float] = {}  # the longest idle first
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def add(self, process: P) -> None:
        with self._lock:
            self._since[process] = time.monotonic()
            self._set_timer()

    def take(self, choose: Callable[[list[P]], P | None]) -> P | None:
        """Remove and return the process that `choose` picks. It is given the living ones, the last used first."""
        with self._lock:
            for process in [process for process in self._since if not process.alive]:
                self._close(process)
            if chosen := choose(list(reversed(self._since))):
                del self._since[chosen]
            return chosen

    def close(self) -> None:
        with self._lock:
            for process in list(self._since):
                self._close(process)

    def _close(self, process: P) -> None:
        del self._since[process]
        process.close()

    def _set_timer(self) -> None:
        if len(self._since) > self._kept and not self._timer:
            oldest = next(iter(self._since.values()))
            self._timer = threading.Timer(oldest + IDLE_SECONDS - time.monotonic(), self._close_expired)
            self._timer.daemon = True
            self._timer.start()

    def _close_expired(self) -> None:
        with self._lock:
            for process, since in list(self._since.items()):
                if len(self._since) > self._kept and time.monotonic() - since >= IDLE_SECONDS:
                    self._close(process)
            self._timer = None
            self._set_timer()


def _after_fork() -> None:
    """The idle processes still belong to the parent, so a forked process must not use them."""
    for idle in _all_idle:
        idle.forget()


_all_idle: "WeakSet[IdleProcesses[Any]]" = WeakSet()
os.register_at_fork(after_in_child=_after_fork)


class Pool:
    """The V8 workers of one host. Take one for a run, and give it back afterwards."""

    def __init__(self) -> None:
        self._idle = IdleProcesses[Worker](WORKERS_KEPT)
        self._closed = False

    def warm(self, memory_mb: int = 128) -> None:
        """Start a worker in the background, so that it is ready when it is needed."""
        self.give_back(Worker(memory_mb))

    def take(self, program: "Program") -> Worker:
        return self._idle.take(lambda idle: _best(idle, program)) or Worker(program.limits.memory_mb)

    def take_ready(self, program: "Program") -> Worker | None:
        """A worker that can start at once. If there is none, start one for the next time and return None."""
        worker = self.take(program)
        if worker.is_ready():
            return worker
        self.give_back(worker)
        return None

    def give_back(self, worker: Worker) -> None:
        if worker.alive:
            self._idle.add(worker)
        if self._closed:
            self._idle.close()

    def close(self) -> None:
        self._closed = True
        self._idle.close()


def _best(idle: list[Worker], program: "Program") -> Worker | None:
    """A ready worker that has the program loaded, or else any that is ready, or else one that is still starting."""
    fitting = [worker for worker in idle if worker.memory_mb == program.limits.memory_mb]
    fitting.sort(key=lambda worker: program.key not in worker.slots)
    for worker in fitting:
        if worker.is_ready():
            return worker
    return next((worker for worker in fitting if worker.alive), None)
