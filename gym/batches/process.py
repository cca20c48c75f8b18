"""The process in which a batch's members play, one after another: how it is started, and its main loop.

This module imports little, so that the processes can start while their owner is still loading.
"""

import gc
import os
import select
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import IO

from sandboxes.children import Child, python_command, take_pipes, temporary_folder
from sandboxes.interrupts import run_async
from workbench.base.garbage_collector import uncollected
from workbench.errors import ErrorRecord, WorkbenchError

BUNDLE, RUNS, LOG = "bundle.json", "runs", "log.txt"
LOG_BYTES = 64 * 1024
# A process that gets no request for this long ends itself. That happens on a cluster after its client has died.
IDLE_SECONDS = 120


class StartedProcess:
    """The owner's side: the child, and a scratch folder for its bundle, its runs and its temporary files."""

    def __init__(self) -> None:
        with ExitStack() as scope:
            self.scratch = scope.enter_context(temporary_folder("gym-worker-"))
            (self.scratch / RUNS).mkdir()
            command = [*python_command(__name__), str(self.scratch)]
            env = os.environ | {"TMPDIR": str(self.scratch)}
            self.child = Child(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=env, max_errors=LOG_BYTES)
            scope.enter_context(self.child)
            self.close = scope.pop_all().close
        self._idle_since = time.monotonic()

    @property
    def usable(self) -> bool:
        """Whether it is alive, and not about to end itself."""
        return self.child.alive and time.monotonic() - self._idle_since < IDLE_SECONDS / 2

    def reply(self, timeout_s: float) -> bytes | None:
        """The next reply. It is None if the process took too long, and empty if the process died."""
        line = self.child.read_line(timeout_s)
        self._idle_since = time.monotonic()
        return line


@contextmanager
def head_start(count: int) -> Iterator[list[StartedProcess]]:
    """Start `count` processes early. A caller who takes one out of the list must close it."""
    launched = []
    try:
        for _ in range(count):
            launched.append(StartedProcess())
        yield launched
    finally:
        for process in launched:
            process.close()


def main(scratch: Path) -> None:
    """Answer the owner's requests. Requests and replies are JSON lines.

    The first request names the folder where the minds' files are, or is null for the bundle's copies. Its reply is
    null, or an error. Each later request is a member and its token budget, and its reply is the member's result.
    """
    from sandboxes.pool import Pool

    requests, replies = take_pipes()
    with closing(Pool()) as pool:
        pool.warm()
        pool.warm()
        with uncollected():
            from gym.batches.worker import COPIES, BatchWorker
            from workbench.base.json_values import decode, encode

            gc.freeze()

        def reply(value: object) -> None:
            sys.stdout.flush()  # what a mind printed belongs in this member's log
            replies.write(encode(value) + b"\n")
            replies.flush()

        root = decode(_next_request(requests))
        try:
            worker = BatchWorker(pool, scratch, Path(root) if root else None)
        except WorkbenchError as error:
            error.message = error.message.replace(f"{scratch / COPIES}/", "")
            reply(ErrorRecord.of(error))
            return
        reply(None)
        while True:
            reply(run_async(worker.play(*decode(_next_request(requests)))))


def _next_request(requests: IO[bytes]) -> bytes:
    if select.select([requests], [], [], IDLE_SECONDS)[0] and (line := requests.readline()):
        return line
    raise EOFError


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            main(Path(sys.argv[1]))
    except EOFError:
        # An owner that was only suspended, as by Ctrl-Z, will still come for the last member's files.
        if not any(Path(sys.argv[1], RUNS).glob("*")):
            shutil.rmtree(sys.argv[1], ignore_errors=True)
