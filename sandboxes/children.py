"""Child processes and temporary folders that never outlive their owner.

The rules are the same for every child:

- It has a session of its own, so Ctrl-C does not reach it. Its owner decides what an interruption ends.
- To stop it, its process group gets SIGTERM, and SIGKILL after GRACE_SECONDS.
- When it ends, the rest of its process group is killed.
- If its owner dies first, the owner's guardian (sandboxes.guardian) kills the group and removes the folders.

A child passes an error back as the record that workbench.errors makes of it.
"""

import json
import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import mkdtemp
from typing import IO, Literal, NamedTuple, Self, cast

from sandboxes.guardian import COMMAND_SECONDS, remove_folder

GRACE_SECONDS = 2
MAX_OUTPUT = 8 << 20
STANDARD_ERROR = 2
GUARDIAN = [sys.executable, "-I", "-S", str(Path(__file__).with_name("guardian.py"))]


class Finished(NamedTuple):
    status: int | None  # None if it took too long, and was killed
    output: bytes
    errors: bytes


class Child:
    """A running command. Leaving its `with` block kills it; after Ctrl-C it is first asked to stop. Raises OSError.

    The streams are as in subprocess. By default it prints to our standard error, since our standard output may be
    one JSON document. From a PIPE, the first `max_output` bytes of output and the last `max_errors` of errors are kept.
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        stdin: int = DEVNULL,
        stdout: int | None = STANDARD_ERROR,
        stderr: int | None = None,
        cwd: str | Path | None = None,
        env: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
        max_output: int = MAX_OUTPUT,
        max_errors: int = MAX_OUTPUT,
    ) -> None:
        _guardian.start()
        self._process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=cwd,
            env=env,
            pass_fds=pass_fds,
            start_new_session=True,
        )
        self._release = _guardian.add("kill", self._process.pid)
        self.stdin = cast("IO[bytes]", self._process.stdin)
        self.stdout = cast("IO[bytes]", self._process.stdout)
        self._output, self._max_output = bytearray(), max_output
        self._errors, self._max_errors = bytearray(), max_errors
        self._owner = os.getpid()
        self._ended = threading.Event()
        threading.Thread(target=self._reap, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if isinstance(error, KeyboardInterrupt):
                self.stop()
        finally:
            self.close()

    @property
    def alive(self) -> bool:
        return not self._ended.is_set()

    def wait(self, seconds: float | None = None) -> int | None:
        """Returns the exit status, or None if the child is still running."""
        return self._process.returncode if self._ended.wait(seconds) else None

    def stop(self, asked_already: bool = False) -> int:
        """Send SIGTERM, then SIGKILL, and return the exit status.

        With `asked_already`, the child was told to end in another way, and first gets time to do so.
        """
        if asked_already and self._is_ours_and_alive():
            self.wait(GRACE_SECONDS)
        if self._is_ours_and_alive():
            self._signal(signal.SIGTERM)
            self.wait(GRACE_SECONDS)
        return self.kill()

    def kill(self) -> int:
        """Send SIGKILL, and return the exit status. Any thread may call this, `wait` or `stop`."""
        if self._is_ours_and_alive():
            self._signal(signal.SIGKILL)
            self.wait()
        return self._process.returncode

    def _is_ours_and_alive(self) -> bool:
        return self.alive and self._owner == os.getpid()  # after a fork, the child still belongs to the parent

    def close(self) -> None:
        self.kill()
        for pipe in self._process.stdin, self._process.stdout, self._process.stderr:
            if pipe:
                pipe.close()

    def finish(self, given: bytes = b"", seconds: float | None = None) -> Finished:
        """Give the child all its input, read what it prints until it ends, and close it."""
        with self:
            deadline = None if seconds is None else time.monotonic() + seconds
            self._exchange(deadline, given, until_line=False)
            status = self.wait(None if deadline is None else deadline - time.monotonic())
            return Finished(status, bytes(self._output), bytes(self._errors))

    def write_line(self, line: bytes) -> None:
        unsent = line + b"\n"
        with suppress(BrokenPipeError):  # read_line will report that the child has ended
            while unsent:
                unsent = unsent[self.stdin.write(unsent) :]

    def read_line(self, seconds: float) -> bytes | None:
        """Returns None if it took too long, and an empty line if the child ended."""
        in_time = self._exchange(time.monotonic() + seconds, None, until_line=True)
        line, newline, self._output = self._output.partition(b"\n")
        if newline:
            return bytes(line)
        self._output = line
        return b"" if in_time else None

    def take_errors(self) -> bytes:
        """What the child has printed to standard error since the last call."""
        self._exchange(time.monotonic(), None, until_line=False)
        errors, self._errors = bytes(self._errors), bytearray()
        return errors

    def _exchange(self, deadline: float | None, given: bytes | None, until_line: bool) -> bool:
        """Write `given` and read both pipes, until the output ends or has a line. Returns False if time ran out."""
        reading = {pipe.fileno(): pipe for pipe in (self._process.stdout, self._process.stderr) if pipe}
        unsent = memoryview(given or b"")
        poll = select.poll()
        for number in reading:
            poll.register(number, select.POLLIN)
        if given is not None and self._process.stdin:
            os.set_blocking(self.stdin.fileno(), False)
            poll.register(self.stdin, select.POLLOUT)
        while (reading or unsent) and not (until_line and b"\n" in self._output):
            # A process in another session may hold the pipes open, so check often whether the child has ended.
            had_ended = not self.alive
            left = 1 if deadline is None else max(deadline - time.monotonic(), 0)
            ready = poll.poll(0 if had_ended else min(left, 0.1) * 1000)
            for number, _ in ready:
                if number not in reading:
                    unsent = self._write(unsent)
                    if not unsent:
                        poll.unregister(number)
                        self.stdin.close()
                elif not self._read(reading[number]):
                    poll.unregister(reading.pop(number))
            if had_ended and not ready:
                break
            if not left:
                return False
        if given is not None and self._process.stdin:
            self.stdin.close()
        return True

    def _write(self, unsent: memoryview) -> memoryview:
        """Returns what is still to write."""
        try:
            return unsent[self.stdin.write(unsent) or 0 :]
        except BrokenPipeError:
            return memoryview(b"")

    def _read(self, pipe: IO[bytes]) -> bool:
        """Returns False at the end of the pipe."""
        data = pipe.read(1 << 16)
        if pipe is self.stdout:
            self._output += data[: self._max_output - len(self._output)]
        else:
            self._errors += data
            del self._errors[: -self._max_errors]
        return bool(data)

    def _reap(self) -> None:
        self._process.wait()
        self._signal(signal.SIGKILL)
        self._release()
        self._ended.set()

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)


def python_command(module: str) -> list[str]:
    # -P keeps the working folder off the path, where a user's own `gym` or `engine` might be.
    return [sys.executable, "-P", "-m", module]


def guarded_command(command: Sequence[str]) -> list[str]:
    """Wrap `command` so that it dies with this process. Use it when a library starts the child, in a new session."""
    return [*GUARDIAN, "wrap", str(os.getpid()), *command]


def take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """In a child, move the owner's requests and our replies off the standard streams, which a mind may use."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(STANDARD_ERROR, 1)
    return requests, replies


@contextmanager
def temporary_folder(prefix: str) -> Iterator[Path]:
    """A private folder. It is removed after the block, or when this process dies."""
    _guardian.start()
    owner = os.getpid()
    # Not TemporaryDirectory, which a forked process would remove when it exits.
    folder = Path(mkdtemp(prefix=prefix)).absolute()
    release = _guardian.add("remove", str(folder))
    try:
        yield folder
    finally:
        # If something is still writing there, the guardian keeps its task and tries again.
        if os.getpid() == owner and remove_folder(str(folder)):
            release()


@contextmanager
def run_afterwards(command: list[str]) -> Iterator[None]:
    """Run a command that cleans up: after the block, or when this process dies."""
    _guardian.start()
    owner = os.getpid()
    release = _guardian.add("run", command)
    try:
        yield
    finally:
        if os.getpid() == owner:
            Child(command, stdout=DEVNULL, stderr=DEVNULL).finish(seconds=COMMAND_SECONDS)
            release()


class _Guardian:
    """This process's end of the pipe to its guardian."""

    def __init__(self) -> None:
        self._pipe: int | None = None
        self._tasks: list[bytes] = []
        self._lock = threading.RLock()

    def start(self) -> None:
        """Start the guardian, unless it is running."""
        with self._lock:
            if self._send(b"-\n"):  # a line that changes nothing
                return
            theirs, self._pipe = os.pipe()
            # The shell leaves it in the background. It is then not our child, so killing our process tree spares it.
            command = ["/bin/sh", "-c", 'trap "" HUP TERM; "$@" &', "sh", *GUARDIAN, "guard", str(theirs)]
            try:
                subprocess.run(
                    command,
                    stdin=DEVNULL,
                    stdout=DEVNULL,
                    stderr=DEVNULL,
                    cwd="/",
                    pass_fds=[theirs],
                    start_new_session=True,
                )
            finally:
                os.close(theirs)
            for task in self._tasks:
                self._send(b"+" + task)

    def add(self, kind: Literal["kill", "remove", "run"], subject: object) -> Callable[[], None]:
        """Give the guardian a task to do if this process dies. Returns a function that cancels the task."""
        task = json.dumps([kind, subject]).encode() + b"\n"

        def release() -> None:
            with self._lock:
                self._tasks.remove(task)
                self._send(b"-" + task)

        with self._lock:
            self._tasks.append(task)
            self._send(b"+" + task)
        return release

    def _send(self, line: bytes) -> bool:
        try:
            return self._pipe is not None and os.write(self._pipe, line) > 0
        except BrokenPipeError:
            self.disconnect()
            return False

    def disconnect(self) -> None:
        pipe, self._pipe = self._pipe, None
        if pipe is not None:
            os.close(pipe)


def _after_fork() -> None:
    """A forked process needs a guardian of its own, and must not keep its parent's guardian waiting."""
    global _guardian
    _guardian.disconnect()
    _guardian = _Guardian()


_guardian = _Guardian()
os.register_at_fork(after_in_child=_after_fork)
