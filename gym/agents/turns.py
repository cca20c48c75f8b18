"""Agents act one at a time, in the schedule's order, so a run does not depend on how fast any of them is."""

import asyncio
from collections.abc import Callable

from gym.kernel.run import Run

TURN = "agent.turn"


class Turns:
    """One agent's side of the baton. It has it from the start until its first `end`, which says that it is ready."""

    def __init__(self, run: Run, name: str) -> None:
        self.finished = False
        self._run = run
        self._name = name
        self._idle = asyncio.Event()
        self._next: asyncio.Future[bool] | None = None

    def wake(self, at_ms: int | None = None) -> None:
        """Give it a turn now, or at an instant. There is one of each at most."""
        id, schedule = f"{TURN}:{'now' if at_ms is None else 'alarm'}:{self._name}", self._run.schedule
        if not self.finished and (at_ms is not None or id not in schedule.pending):
            schedule.add(at_ms or self._run.clock(), TURN, self._name, id)

    async def end(self, alarm_ms: int | None = None) -> bool:
        """The agent gives the baton back, and waits for it. False means that its part in the run is over."""
        if self.finished:
            return False
        if self._next is not None:
            raise RuntimeError(f"{self._name} is already waiting. An agent waits for one thing at a time.")
        if alarm_ms is not None:
            self.wake(alarm_ms)
        self._next = asyncio.get_running_loop().create_future()
        self._idle.set()
        return await self._next

    async def wait(self, until: Callable[[], bool], deadline_ms: int | None) -> bool:
        """For an endpoint."""
        while True:
            if not await self.end(deadline_ms):
                raise asyncio.CancelledError
            if until():
                return True
            if deadline_ms is not None and self._run.clock() >= deadline_ms:
                return False

    def give(self) -> None:
        """The run lets the agent act. It must then wait until the agent is `idle`."""
        self._clear_wakings()
        if self._next is not None and not self._next.done():
            self._idle.clear()
            self._next.set_result(True)
            self._next = None

    async def idle(self) -> None:
        await self._idle.wait()

    def finish(self) -> None:
        self.finished = True
        self._clear_wakings()
        self._idle.set()
        if self._next is not None and not self._next.done():
            self._next.set_result(False)

    def _clear_wakings(self) -> None:
        for reason in "now", "alarm":
            self._run.schedule.cancel(f"{TURN}:{reason}:{self._name}")
