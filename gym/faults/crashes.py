"""Crashes of a resident's host at named points of a command. They are injected from outside the host's own code."""

from contextvars import ContextVar
from typing import Literal, NoReturn

import httpx2
from msgspec import Struct

from engine.protocol.messages import TownRefusal

Point = Literal["before-request", "before-commit", "after-commit", "after-checkpoint"]

# A request with this header has its rule applied and its transaction rolled back, and gets this status.
INTERRUPT_HEADER = "gym-interrupt"
INTERRUPTED = 499
interrupted = ContextVar("interrupted", default=False)


def interrupt_if_asked() -> None:
    if interrupted.get():
        raise TownRefusal("interrupted", "The change was rolled back. Retry under the same key.", INTERRUPTED)


class CrashPoint(Struct, frozen=True):
    at: Point
    path: str | None  # of the command that triggers the crash; with None, any decision does, once it is in the hearth


class Crash(Exception):
    def __init__(self, fault: CrashPoint) -> None:
        self.fault = fault


class CrashInjector:
    """One resident's planned crashes. Each happens once, in the order in which they were added."""

    def __init__(self) -> None:
        self.armed: list[CrashPoint] = []
        self._committed = False

    def watch(self, http: httpx2.AsyncClient) -> None:
        http.event_hooks = {"request": [self._requested], "response": [self._answered]}

    def checkpointed(self, decided: bool) -> None:
        """Raise Crash if one is due at this point: after the hearth is saved, and before the run is told."""
        if self._committed or (decided and self.armed[:1] == [CrashPoint("after-checkpoint", None)]):
            self._crash()

    def _point(self, request: httpx2.Request) -> Point | None:
        is_due = self.armed and request.method == "POST" and request.url.path == self.armed[0].path
        return self.armed[0].at if is_due else None

    async def _requested(self, request: httpx2.Request) -> None:
        point = self._point(request)
        if point == "before-request":
            self._crash()
        if point == "before-commit":
            request.headers[INTERRUPT_HEADER] = "1"

    async def _answered(self, response: httpx2.Response) -> None:
        match self._point(response.request):
            case "before-commit" if response.status_code == INTERRUPTED:
                self._crash()
            case "after-commit" if response.is_success:
                self._crash()
            case "after-checkpoint" if response.is_success:
                self._committed = True

    def _crash(self) -> NoReturn:
        self._committed = False
        raise Crash(self.armed.pop(0))
