"""Members on this machine. Each has a player to itself; one that crashes or overruns is replaced."""

import os
import select
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, cast

from gym.batches.experiment import Member
from gym.batches.results import REPORT, MemberResult, awaited, counted, decode_result
from gym.kernel.ledger import RECORDS, Ledger, Record
from workbench.errors import HostFailure, Refusal, WorkbenchError
from workbench.values import decode, encode

BUNDLE, RUNS, LOG = "bundle.json", "runs", "log.txt"
START_SECONDS = 300
STALE_SECONDS = 60  # well before a player ends itself
GRACE_SECONDS = 1
LOG_BYTES = 64 * 1024


def records_left(runs: Path) -> Iterator[Record]:
    from gym.episodes.events import CATALOG  # slow to import, and a batch that loses no member does without

    for folder in runs.iterdir():
        with suppress(WorkbenchError):
            yield from Ledger(folder, CATALOG)


class Player:
    def __init__(self, bundle: bytes, root: Path | None) -> None:
        self._scratch = Path(mkdtemp(prefix="gym-player-"))
        self._runs = self._scratch / RUNS
        self._runs.mkdir()
        (self._scratch / BUNDLE).write_bytes(bundle)
        self._log = (self._scratch / LOG).open("a+b", 0)
        self._process = subprocess.Popen(
            # -P keeps the working folder off the path, where a user's own `gym` might be.
            [sys.executable, "-P", "-m", "gym.batches.player", self._scratch, root or ""],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | {"TMPDIR": str(self._scratch)},  # so that a killed member's town goes too
            start_new_session=True,
        )
        self._orders, self._replies = cast("IO[bytes]", self._process.stdin), cast("IO[bytes]", self._process.stdout)
        self._idle_since = time.monotonic()
        self._ready = False

    @property
    def usable(self) -> bool:
        return self._process.poll() is None and time.monotonic() - self._idle_since < STALE_SECONDS

    def await_ready(self) -> None:
        """Raises what kept it from loading the bundle."""
        if self._ready:
            return
        if not (line := self._reply(START_SECONDS)):
            said = self._take_log().decode(errors="replace").strip()[-600:]
            raise HostFailure("player_failed", f"A process for the members did not start. It said: {said or 'nothing'}")
        if problem := decode(line):
            refused, code, message = problem
            raise (Refusal if refused else HostFailure)(code, message)
        self._ready = True

    def play(self, member: Member, token_budget: int, timeout_s: float, into: Path) -> MemberResult:
        """Its ledger, report and log are left in the folder `into`."""
        self.await_ready()
        began = time.monotonic()
        with suppress(BrokenPipeError):
            os.write(self._orders.fileno(), encode([member, token_budget]) + b"\n")
        line = self._reply(timeout_s)
        took = time.monotonic() - began
        result = decode_result(line) if line else self._lost(member, line is None, timeout_s)
        into.mkdir(parents=True, exist_ok=True)
        for file in list(self._runs.glob("*/*")):
            shutil.move(file, into)
        for folder in self._runs.iterdir():
            folder.rmdir()
        if said := self._take_log():
            (into / LOG).write_bytes(said)
        result.duration_s = round(took, 3)
        result.report = REPORT if line and (into / REPORT).exists() else None
        self._idle_since = time.monotonic()
        return result

    def stop(self) -> None:
        """From any thread. An interrupted run stops its own children."""
        self._process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_SECONDS)
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self._process.kill()  # it is idle or gone, and its sandboxes end with it
        with self._process, self._log:
            pass
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _reply(self, timeout_s: float) -> bytes | None:
        """None if it took too long, and empty if it died."""
        waiting = select.poll()
        waiting.register(self._replies, select.POLLIN)
        if not waiting.poll(timeout_s * 1000):
            return None
        line = self._replies.readline()
        return line if line.endswith(b"\n") else b""

    def _lost(self, member: Member, overran: bool, timeout_s: float) -> MemberResult:
        # Only one who has held the run up for most of its time is to blame for the time-out.
        written = [file.stat().st_mtime for file in self._runs.glob(f"*/{RECORDS}")]
        stood_still = overran and time.time() - max(written, default=time.time()) > timeout_s / 2
        fault = awaited(records_left(self._runs)) if stood_still else "harness"
        if not overran:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(GRACE_SECONDS)  # for its own return code
        self.stop()
        result = counted(member, "timeout" if overran else "crashed", records_left(self._runs))
        result.fault, result.return_code = fault, self._process.returncode
        return result

    def _take_log(self) -> bytes:
        self._log.seek(max(os.fstat(self._log.fileno()).st_size - LOG_BYTES, 0))
        said = self._log.read(LOG_BYTES)
        self._log.truncate(0)
        return said


class Processes:
    """Players for as many threads as call `play`. `root` is where the minds' files lie, unless copies are to run."""

    def __init__(self, bundle: bytes, root: Path | None, slots: int) -> None:
        self.slots = slots
        self._bundle, self._root = bundle, root
        self._idle: list[Player] = []
        self._busy: set[Player] = set()
        self._lock = threading.Lock()
        self._closed = False

    def start(self) -> None:
        """Raises Refusal for what cannot be played."""
        for _ in range(self.slots - len(self._idle)):
            with self._lock:
                self._idle.append(Player(self._bundle, self._root))
        player = self._take()
        try:
            player.await_ready()
        finally:
            self._give_back(player)

    def play(self, member: Member, token_budget: int, timeout_s: float, into: Path) -> MemberResult:
        player = self._take()
        try:
            return player.play(member, token_budget, timeout_s, into)
        finally:
            self._give_back(player)

    def close(self) -> None:
        with self._lock:
            self._closed, idle, busy, self._idle = True, self._idle, list(self._busy), []
        stopping = [threading.Thread(target=player.stop) for player in busy]
        for thread in stopping:
            thread.start()
        for player in idle:
            player.close()
        for thread in stopping:
            thread.join()

    def _take(self) -> Player:
        with self._lock:
            if self._closed:
                raise HostFailure("interrupted", "The batch has stopped.")
            while self._idle and not self._idle[-1].usable:
                self._idle.pop().close()
            player = self._idle.pop() if self._idle else Player(self._bundle, self._root)
            self._busy.add(player)
            return player

    def _give_back(self, player: Player) -> None:
        with self._lock:
            self._busy.remove(player)
            if self._closed:
                player.close()
            else:
                self._idle.append(player)
