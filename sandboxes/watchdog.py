"""A thread in the worker that ends the process when a run exceeds its CPU or memory limit.

V8's own limits are not enough: its timeout stops nothing after the first `await`, and typed arrays escape its heap.
"""

import json
import os
import resource
import signal
import sys
import threading
import time
from dataclasses import dataclass
from typing import IO

from sandboxes.wire import Kind, send

TICK = 0.002
TICKS_BEFORE_SLEEP = 50
CPU_GRACE = 0.005
# A worker starts no more runs of a batch after a shorter time, so a run that has taken this long is the last one.
SLOW_AFTER = 0.05
# A slow run is reported again and again, in real time, so that the host can tell a busy machine from a lost worker.
REPORT_SECONDS = 0.25
# With a smaller margin, a run would be stopped for garbage that is not yet collected.
MEMORY_GRACE = 96 << 20
FULL_HEAP = 16 << 20

RUN, LOG_END, ENDING_END = range(3)  # as in prelude/run.js
TEXT_START = 16  # in the shared buffer, the text begins after four 32-bit counters


@dataclass
class Watch:
    """The limits and progress of the work that is being watched."""

    shared: memoryview
    cpu_left: float
    memory_limit: int
    run_started: float
    run: int = 0
    next_report: float = 0
    ended_at: float | None = None


class Watchdog:
    def __init__(self, pipe: IO[bytes], host: int) -> None:
        self._pipe = pipe
        self._host = host
        self._statm = os.open("/proc/self/statm", os.O_RDONLY) if sys.platform == "linux" else None
        self._watch: Watch | None = None
        self._lock = threading.Lock()
        self._awake = threading.Event()
        self._idle_ticks = 0

    def start(self) -> None:
        threading.Thread(target=self._keep_watching, daemon=True).start()

    def resident_bytes(self) -> int:
        if self._statm is None:
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return int(os.pread(self._statm, 64, 0).split()[1]) * resource.getpagesize()

    def watch(self, shared: memoryview, cpu_left: float, memory_limit: int) -> None:
        # If the watchdog's thread never gets to run, the kernel ends the process a little later.
        signal.setitimer(signal.ITIMER_PROF, max(cpu_left, 0) + 0.7)
        with self._lock:
            self._watch = Watch(shared, cpu_left + CPU_GRACE, memory_limit, time.process_time())
            self._idle_ticks = 0
            if not self._awake.is_set():
                self._awake.set()

    def rest(self) -> None:
        with self._lock:
            self._watch = None
        signal.setitimer(signal.ITIMER_PROF, 0)

    def _keep_watching(self) -> None:
        while os.getppid() == self._host:
            if not self._awake.wait(0.5):
                continue
            time.sleep(TICK)
            with self._lock:
                if self._watch:
                    self._inspect(self._watch)
                elif self._idle_ticks > TICKS_BEFORE_SLEEP:
                    self._awake.clear()
                self._idle_ticks += 1
        os._exit(0)

    def _inspect(self, watch: Watch) -> None:
        counters = watch.shared[:TEXT_START].cast("i")
        now = time.process_time()
        if counters[RUN] != watch.run:
            watch.run = counters[RUN]
            watch.run_started = now
            watch.next_report = 0
            watch.ended_at = None
        if counters[ENDING_END] and watch.ended_at is None:
            watch.ended_at = now
        excess = self.resident_bytes() - watch.memory_limit
        if excess > MEMORY_GRACE:
            self.stop(watch.shared, "memory")
        # A routine that catches its own ending and then loops is stopped soon, and keeps that ending.
        if now - watch.run_started > watch.cpu_left or now - (watch.ended_at or now) > SLOW_AFTER:
            # With a full heap, the time was spent on collecting garbage.
            self.stop(watch.shared, "memory" if excess > FULL_HEAP else "timeout")
        if now - watch.run_started > SLOW_AFTER and time.monotonic() > watch.next_report:
            watch.next_report = time.monotonic() + REPORT_SECONDS
            self._tell(Kind.SLOW, watch.run)

    def stop(self, shared: memoryview, limit: str) -> None:
        """Tell the host which run exceeded which limit, with its log and any ending that it reached. Then exit."""
        run, log_end, ending_end, _ = shared[:TEXT_START].cast("i")
        text = shared[TEXT_START:]
        log = str(text[: 2 * log_end], "utf-16-le", "replace")
        ending = str(text[2 * log_end : 2 * ending_end], "utf-16-le", "replace")
        report = f'{{"log":[{log}],{ending}}}' if ending else f'{{"log":[{log}]}}'
        self._tell(Kind.STOPPED, run, json.dumps([limit, report]).encode())
        os._exit(0)

    def _tell(self, kind: Kind, run: int, payload: bytes = b"") -> None:
        try:
            send(self._pipe, kind, run, payload)
        except BrokenPipeError:
            os._exit(0)
