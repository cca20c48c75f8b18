"""A worker process: it holds locked-down V8 contexts, and serves one run or one batch at a time."""

import asyncio
import codecs
import json
import os
import resource
import select
import socket
import sys
import time
from collections.abc import Callable
from typing import IO, Any, cast

from py_mini_racer import DEFAULT_V8_FLAGS, MiniRacer, init_mini_racer

from sandboxes import confinement
from sandboxes.bootstrap import ENVIRONMENT
from sandboxes.prelude import prelude
from sandboxes.rejections import RejectionTracker
from sandboxes.watchdog import CPU_GRACE, TEXT_START, Watchdog
from sandboxes.wire import Frame, Kind, receive, send

MB = 1 << 20
# How much a worker may grow between runs. Above that it collects garbage, and ends if that is not enough.
KEEP_MB = 110
IDLE_SECONDS = 0.02
ROUND_SECONDS = 0.0002  # the extra cost of a live round over a recorded one. The routine is not charged for it


class Context:
    """One V8 isolate with the prelude in it, locked down."""

    def __init__(self, web_globals: str = "") -> None:
        self.racer = MiniRacer()
        self.rejections = RejectionTracker(self.racer)
        self.mailbox = cast("Any", self.racer.eval(prelude()))
        self.shared: memoryview = self.mailbox["shared"]
        if web_globals:
            self.racer.eval(web_globals)
        self.mailbox["lock"] = True
        self.cpu_limit = 0.0
        self.compiling = 0.0  # extra time for the first run, in which V8 compiles what is called

    def close(self) -> None:
        del self.mailbox, self.shared
        self.rejections.close()
        self.racer.close()


class Server:
    """Loads programs into contexts, and runs them as the host asks."""

    def __init__(self, replies: IO[bytes], watchdog: Watchdog, memory_mb: int) -> None:
        self.replies = replies
        self.watchdog = watchdog
        self.allowance = memory_mb * MB
        self.contexts: dict[int, Context] = {}
        self.spare: Context | None = Context()
        self.evicted: Context | None = None
        self.resident = watchdog.resident_bytes()
        self.keep = self.resident + KEEP_MB * MB
        self.cpu_used = self.cpu_limit = 0.0

    def load(self, slot: int, payload: bytes) -> None:
        web_globals, javascript, limits = json.loads(payload)
        self._close_evicted()
        self.evicted = self.contexts.pop(slot, None)
        if self.spare and not web_globals:
            context, self.spare = self.spare, None
        else:
            context = Context(web_globals)
        context.mailbox["program"] = json.dumps([javascript, limits])
        context.cpu_limit = limits["cpu_ms"] / 1000
        context.compiling = 0.02 + min(len(javascript) / MB, 2) * 0.2
        self.contexts[slot] = context
        self.resident = self.watchdog.resident_bytes()

    def catch_up(self) -> None:
        """Do in an idle moment what the next load would have to wait for."""
        self._close_evicted()
        self.spare = self.spare or Context()
        self.resident = self.watchdog.resident_bytes()

    def _close_evicted(self) -> None:
        if self.evicted:
            self.evicted.close()
            self.evicted = None

    async def run(self, frame: Frame) -> None:
        context = self.contexts[frame.number]
        mailbox = context.mailbox
        if frame.kind != Kind.RESUME:
            self.cpu_used = 0.0
            self.cpu_limit = context.cpu_limit + context.compiling
            context.compiling = 0.0
            context.shared[:TEXT_START] = bytes(TEXT_START)
        self.watchdog.watch(context.shared, self.cpu_limit - self.cpu_used, self.resident + self.allowance)
        # V8 has a thread of its own. This thread's time is the host's cost, not the routine's.
        before = time.process_time() - time.thread_time()
        if frame.kind == Kind.BATCH:
            mailbox["batch"] = frame.payload.decode()
            report = await mailbox["batchReport"]
        else:
            mailbox["start" if frame.kind == Kind.START else "resume"] = frame.payload.decode()
            report = mailbox["report"]
            if report is None:
                mailbox["endByRejection"] = True
                report = mailbox["report"]
        used = time.process_time() - time.thread_time() - before
        self.cpu_used += used if frame.kind == Kind.BATCH else max(used - ROUND_SECONDS, 0)
        self.watchdog.rest()
        if frame.kind != Kind.BATCH and self.cpu_used > self.cpu_limit + CPU_GRACE:
            self.watchdog.stop(context.shared, "timeout")
        # A report's first character is "!" if the context must not be used again.
        waiting = report.startswith(' {"calls"')
        healthy = waiting or (report[0] != "!" and self.free_memory(context))
        send(self.replies, Kind.REPLY if healthy else Kind.LAST_REPLY, int(self.cpu_used * 1e6), report[1:].encode())

    def free_memory(self, context: Context) -> bool:
        """Collect garbage if the worker has grown too much. Returns whether it is small enough to go on."""
        self.resident = self.watchdog.resident_bytes()
        if self.resident > self.keep:
            context.racer.low_memory_notification()
            self.resident = self.watchdog.resident_bytes()
        return self.resident <= self.keep


def probe() -> dict[str, bool]:
    """Try what confinement forbids, and say which attempts were stopped."""

    def stopped(attempt: Callable[[], object]) -> bool:
        try:
            attempt()
        except PermissionError:
            return True
        return False

    return {
        "files": stopped(lambda: os.close(os.open(__file__, os.O_RDONLY))),
        "sockets": stopped(lambda: socket.socket().close()),
        "programs": stopped(lambda: os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", ":"], {}), 0)),
        "environment": os.environ.keys() <= {*ENVIRONMENT, "__CF_USER_TEXT_ENCODING"},
    }


async def serve(requests: IO[bytes], replies: IO[bytes], host: int, memory_mb: int) -> None:
    heap = [f"--max-old-space-size={memory_mb + 16}", "--max-semi-space-size=4"]
    init_mini_racer(flags=[*DEFAULT_V8_FLAGS, *heap])
    watchdog = Watchdog(replies, host)
    # These read files, which is about to be forbidden.
    prelude()
    codecs.lookup("utf-16-le")
    seccomp_filter = confinement.computing_only()
    if sys.platform == "linux":  # in case the watchdog fails. V8 reserves about 560 MB, and 14 MB more for each context
        resource.setrlimit(resource.RLIMIT_DATA, ((1280 + 2 * memory_mb) * MB,) * 2)
    # Landlock limits only this thread, and threads that start after it.
    landlock = confinement.allow_only_files([])
    watchdog.start()
    server = Server(replies, watchdog, memory_mb)
    seccomp = seccomp_filter()
    send(replies, Kind.READY)
    while True:
        if not server.spare and not select.select([requests], [], [], IDLE_SECONDS)[0]:
            server.catch_up()
        frame = receive(requests)
        if frame.kind == Kind.LOAD:
            server.load(frame.number, frame.payload)
        elif frame.kind == Kind.PROBE:
            found = {"seccomp": seccomp, "landlock": landlock, **probe()}
            send(replies, Kind.REPLY, 0, json.dumps(found).encode())
        else:
            await server.run(frame)


def main(requests: IO[bytes], replies: IO[bytes], host: int, memory_mb: int) -> None:
    # mini-racer's calls are three times faster inside a running event loop.
    asyncio.new_event_loop().run_until_complete(serve(requests, replies, host, memory_mb))
