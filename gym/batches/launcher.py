"""A player's process and scratch folder. This imports little, so that players can start while their owner loads."""

import os
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, cast

BUNDLE, RUNS, LOG = "bundle.json", "runs", "log.txt"
STALE_SECONDS = 60  # well before a player ends itself
GRACE_SECONDS = 1
LOG_BYTES = 64 * 1024


class StartedProcess:
    def __init__(self) -> None:
        self.scratch = Path(mkdtemp(prefix="gym-player-"))
        (self.scratch / RUNS).mkdir()
        self._log = (self.scratch / LOG).open("a+b", 0)
        self._process = subprocess.Popen(
            # -P keeps the working folder off the path, where a user's own `gym` might be.
            [sys.executable, "-P", "-m", "gym.batches.worker_main", self.scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | {"TMPDIR": str(self.scratch)},  # so that a killed member's town goes too
            start_new_session=True,
        )
        self._orders, self._replies = cast("IO[bytes]", self._process.stdin), cast("IO[bytes]", self._process.stdout)
        self._idle_since = time.monotonic()

    @property
    def usable(self) -> bool:
        return self._process.poll() is None and time.monotonic() - self._idle_since < STALE_SECONDS

    def order(self, line: bytes) -> None:
        with suppress(BrokenPipeError):
            os.write(self._orders.fileno(), line + b"\n")

    def reply(self, timeout_s: float) -> bytes | None:
        """None if it took too long, and empty if it died."""
        waiting = select.poll()
        waiting.register(self._replies, select.POLLIN)
        if not waiting.poll(timeout_s * 1000):
            return None
        line, self._idle_since = self._replies.readline(), time.monotonic()
        return line if line.endswith(b"\n") else b""

    def take_log(self) -> bytes:
        self._log.seek(max(os.fstat(self._log.fileno()).st_size - LOG_BYTES, 0))
        said = self._log.read(LOG_BYTES)
        self._log.truncate(0)
        return said

    def stop(self, interrupt: bool = True) -> int:
        """From any thread. An interrupted run stops its own children. Returns the return code."""
        if interrupt:
            self._process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_SECONDS)
        self._kill()
        return self._process.wait()

    def close(self) -> None:
        self._kill()
        with self._process, self._log:
            pass
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _kill(self) -> None:
        """With whatever a mind has started, which might go on spending."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)


@contextmanager
def head_start(count: int) -> Iterator[list[StartedProcess]]:
    """Whoever takes one out of the list closes it."""
    launched = [StartedProcess() for _ in range(count)]
    try:
        yield launched
    finally:
        for one in launched:
            one.close()
