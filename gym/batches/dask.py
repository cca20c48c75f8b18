"""Playing members on Dask workers. They share no disk with the caller, and each uses its own LocalWorkers."""

import io
import secrets
import threading
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from gym.batches.experiment import Member
from gym.batches.pool import LocalWorkers
from gym.batches.process import LOG
from gym.batches.scores import MemberResult, decode_result, unplayed
from gym.runs.folders import PRIVATE
from sandboxes.children import temporary_folder
from workbench.base.json_values import encode
from workbench.errors import HostFailure, Refusal, WorkbenchError, missing_extra

try:
    import distributed
except ModuleNotFoundError:
    raise missing_extra("--scheduler", "cluster") from None

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
_hosted: dict[str, LocalWorkers] = {}  # on a worker, by batch
_hosting = threading.Lock()


class DaskWorkers:
    """Without `slots`, as many members play at once as the workers have threads, up to `most`."""

    def __init__(self, address: str, bundle: bytes, slots: int | None, most: int) -> None:
        self.slots = slots or 0
        self._address = address
        self._bundle = bundle
        self._most = most
        self._batch = secrets.token_hex(8)
        self._client: Any = None
        self._sent: Any = None
        self._closed = threading.Event()

    def start(self) -> None:
        dask: Any = distributed
        try:
            dask.comm.get_address_host_port(self._address)
        except ValueError:
            advice = "Give it with its port, as in tcp://127.0.0.1:8786."
            raise Refusal("invalid_input", f"{self._address!r} is not a scheduler's address. {advice}") from None
        try:
            self._client = dask.Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            advice = "Start one with `dask scheduler`, and give the address that it prints."
            raise HostFailure("cluster_failed", f"No scheduler answers at {self._address}: {error}. {advice}") from None
        # The bundle is sent as a task, and not with `scatter`, so that it survives a worker's death.
        self._sent = self._client.submit(bytes, self._bundle, key=f"bundle-{self._batch}")
        self._answer(self._client.submit(_prepare, self._batch, self._sent, pure=False))
        self.slots = self.slots or max(1, min(sum(self._client.nthreads().values()), self._most))

    def play(self, member: Member, token_budget: int, timeout_s: float, into: Path) -> MemberResult:
        order = self._batch, self._sent, list(member), token_budget, timeout_s
        try:
            text, artifacts = self._answer(self._client.submit(_play, *order, key=f"member-{self._batch}-{member.id}"))
        except distributed.KilledWorker:
            return unplayed(member, "workers_killed")
        with zipfile.ZipFile(io.BytesIO(artifacts)) as archive:
            (into / PRIVATE).mkdir(0o700, parents=True, exist_ok=True)  # extracting keeps no modes
            if LOG in archive.namelist():
                (into / LOG).touch(0o600)
            archive.extractall(into)
        return decode_result(text)

    def close(self) -> None:
        self._closed.set()
        if self._client:
            with suppress(Exception):  # the cluster may be what failed
                if self._client.status == "running":
                    self._client.run(_release, self._batch, on_error="ignore", callback_timeout=CONNECT_SECONDS)
            self._client.close()

    def _answer(self, future: Any) -> Any:
        """Wait for a task's result. If its worker dies, the scheduler gives the task to another. Raises HostFailure."""
        worker_seen = time.monotonic()
        try:
            while not self._closed.is_set() and time.monotonic() - worker_seen < WORKER_SECONDS:
                with suppress(TimeoutError):
                    return future.result(2)
                if self._client.nthreads():
                    worker_seen = time.monotonic()
            problem = f"it has had no worker for {WORKER_SECONDS} s"
        except (WorkbenchError, distributed.KilledWorker):
            raise
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
        advice = "Check that it is up, with workers that have this release. --resume keeps what had finished."
        raise HostFailure("cluster_failed", f"The cluster at {self._address} failed ({problem}). {advice}")


def _processes(batch: str, bundle: bytes) -> LocalWorkers:
    with _hosting:
        return _hosted.setdefault(batch, LocalWorkers(bundle, None, 1))


def _prepare(batch: str, bundle: bytes) -> None:
    _processes(batch, bundle).start()


def _play(batch: str, bundle: bytes, fields: list[Any], token_budget: int, timeout_s: float) -> tuple[bytes, bytes]:
    artifacts = io.BytesIO()
    with temporary_folder("gym-member-") as folder, zipfile.ZipFile(artifacts, "w") as archive:
        result = _processes(batch, bundle).play(Member(*fields), token_budget, timeout_s, folder)
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder))
    return encode(result), artifacts.getvalue()


def _release(batch: str) -> None:
    if processes := _hosted.pop(batch, None):
        processes.close()
