"""The process in which members play, one after another. gym.batches.pool starts it, and speaks to it in lines."""

import asyncio
import atexit
import gc
import os
import select
import shutil
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from sandboxes.pool import Pool
from workbench.base.garbage_collector import uncollected
from workbench.base.json_values import decode, encode
from workbench.errors import Refusal, WorkbenchError

# A player whose owner has forgotten it, as on a cluster after its client died, ends itself.
IDLE_SECONDS = 120


def main(scratch: Path) -> None:
    """The first order names the folder where the minds' files lie, or is null for the bundle's copies."""
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a mind prints must stay out of the replies
    threading.Thread(target=_follow_owner, args=[orders.fileno(), scratch], daemon=True).start()
    with closing(Pool()) as pool:
        pool.warm()
        pool.warm()
        with uncollected():
            from gym.batches.worker import COPIES, BatchWorker

            gc.freeze()
        lines = iter(lambda: orders.readline() if select.select([orders], [], [], IDLE_SECONDS)[0] else b"", b"")
        if not (first := next(lines, None)):
            return
        try:
            worker = BatchWorker(pool, scratch, Path(root) if (root := decode(first)) else None)
        except WorkbenchError as error:
            as_written = error.message.replace(f"{scratch / COPIES}/", "")
            replies.write(encode([isinstance(error, Refusal), error.code, as_written]) + b"\n")
            return
        replies.write(b"null\n")
        for line in lines:
            result = asyncio.run(worker.play(*decode(line)))
            sys.stdout.flush()
            replies.write(encode(result) + b"\n")
    shutil.rmtree(scratch, ignore_errors=True)


def _follow_owner(orders: int, scratch: Path) -> None:
    """If the owner is killed, no model is called for a result that nobody will read."""
    closed = select.poll()
    closed.register(orders, select.POLLHUP)
    closed.poll()
    atexit.register(_vanish, scratch)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(2)  # a mind that blocks cannot be interrupted
    _vanish(scratch)


def _vanish(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    with suppress(KeyboardInterrupt):
        main(Path(sys.argv[1]))
