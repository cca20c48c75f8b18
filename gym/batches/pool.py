"""Playing members in worker processes on this machine. A process that crashes or times out is replaced."""

import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gym.batches.experiment import Member
from gym.batches.process import BUNDLE, LOG, RUNS, StartedProcess
from gym.batches.scores import REPORT, MemberResult, counted, decode_result
from gym.episodes.events import CATALOG
from gym.episodes.summary import RunSummary
from gym.kernel.ledger import RECORDS, Ledger, Record
from gym.runs.folders import PRIVATE
from workbench.base.json_values import decode, encode
from workbench.errors import ErrorRecord, HostFailure, WorkbenchError

START_SECONDS = 300


def records_left(runs: Path) -> Iterator[Record]:
    """The records that can still be read from the ledgers of a worker that crashed or timed out."""
    for folder in runs.glob("*"):
        with suppress(WorkbenchError):
            yield from Ledger(folder, CATALOG)


class WorkerProcess:
    """A process that has a bundle, and plays one member at a time."""

    def __init__(self, process: StartedProcess, bundle: bytes, root: Path | None) -> None:
        self.process = process
        self._runs = process.scratch / RUNS
        self._ready = False
        (process.scratch / BUNDLE).write_bytes(bundle)
        process.child.write_line(encode(str(root) if root else None))

    def await_ready(self) -> None:
        """Wait until the process has loaded the bundle. If it could not, raise its error."""
        if self._ready:
            return
        if not (line := self.process.reply(START_SECONDS)):
            said = self.process.child.take_errors().decode(errors="replace").strip()[-600:]
            raise HostFailure("player_failed", f"A process for the members did not start. It said: {said or 'nothing'}")
        if problem := decode(line):
            raise ErrorRecord(*problem).error()
        self._ready = True

    def play(self, member: Member, token_budget: int, timeout_s: float, into: Path) -> MemberResult:
        """Play a member, and move its ledger, report and log to the folder `into`."""
        self.await_ready()
        began = time.monotonic()
        self.process.child.write_line(encode([member, token_budget]))
        line = self.process.reply(timeout_s)
        took = time.monotonic() - began
        result = decode_result(line) if line else self._lost(member, line is None, timeout_s)
        (into / PRIVATE).mkdir(0o700, parents=True, exist_ok=True)  # a move from another disk sets the modes last
        for folder in self._runs.glob("*"):  # a process that ended itself has removed the whole folder
            for file in list(filter(Path.is_file, folder.rglob("*"))):
                shutil.move(file, into / file.relative_to(folder))
            shutil.rmtree(folder)
        if said := self.process.child.take_errors():
            (into / LOG).touch(0o600)
            (into / LOG).write_bytes(said)
        result.duration_s = round(took, 3)
        result.report = REPORT if line and (into / REPORT).exists() else None
        return result

    def _lost(self, member: Member, timed_out: bool, timeout_s: float) -> MemberResult:
        # A timeout is the fault of whoever the run was waiting for, but only if it waited for most of its time.
        written = [file.stat().st_mtime for file in self._runs.glob(f"*/{RECORDS}")]
        stalled = timed_out and time.time() - max(written, default=time.time()) > timeout_s / 2
        fault = RunSummary.of(records_left(self._runs)).waiting_for if stalled else "harness"
        return_code = self.process.child.stop(asked_already=not timed_out)
        result = counted(member, "timeout" if timed_out else "crashed", RunSummary.of(records_left(self._runs)))
        result.fault, result.return_code = fault, return_code
        return result


class LocalWorkers:
    """A process for each thread that calls `play`.

    `root` is the folder of the minds' files. If it is None, the bundle's copies of them are used.
    """

    def __init__(
        self, bundle: bytes, root: Path | None, slots: int, launched: list[StartedProcess] | None = None
    ) -> None:
        self.slots = slots
        self._launched = launched or []
        self._bundle = bundle
        self._root = root
        self._idle: list[WorkerProcess] = []
        self._busy: set[WorkerProcess] = set()
        self._lock = threading.Lock()
        self._closed = False

    def start(self) -> None:
        """Start the processes, and wait until one is ready. Raises Refusal if the bundle cannot be played."""
        for _ in range(self.slots - len(self._idle)):
            with self._lock:
                self._idle.append(self._new_worker())
        worker = self._take()
        try:
            worker.await_ready()
        finally:
            self._give_back(worker)

    def play(self, member: Member, token_budget: int, timeout_s: float, into: Path) -> MemberResult:
        worker = self._take()
        try:
            return worker.play(member, token_budget, timeout_s, into)
        finally:
            self._give_back(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            busy = list(self._busy)
            idle, self._idle = self._idle, []
        stopping = [threading.Thread(target=worker.process.child.stop) for worker in busy]
        for thread in stopping:
            thread.start()
        for worker in idle:
            worker.process.close()
        for thread in stopping:
            thread.join()

    def _new_worker(self) -> WorkerProcess:
        started_early = self._launched and self._launched[-1].usable
        process = self._launched.pop() if started_early else StartedProcess()
        try:
            return WorkerProcess(process, self._bundle, self._root)
        except BaseException:
            process.close()
            raise

    def _take(self) -> WorkerProcess:
        with self._lock:
            if self._closed:
                raise HostFailure("interrupted", "The batch has stopped.")
            while self._idle and not self._idle[-1].process.usable:
                self._idle.pop().process.close()
            worker = self._idle.pop() if self._idle else self._new_worker()
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: WorkerProcess) -> None:
        with self._lock:
            self._busy.remove(worker)
            if self._closed:
                worker.process.close()
            else:
                self._idle.append(worker)
