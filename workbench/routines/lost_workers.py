"""A lost worker is a failure of the host."""

from sandboxes.outcomes import WorkerLost
from workbench.errors import HostFailure


class _Reporting:
    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, WorkerLost):
            message = f"A sandbox worker was lost: {error}. This is no verdict on the routine. Try again."
            raise HostFailure("worker_lost", message) from error


reporting_lost_workers = _Reporting()
