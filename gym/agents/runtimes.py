"""The ways to run an agent."""

import asyncio
import os
import signal
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from gym.agents.turns import Turns
from gym.towns.endpoint import Endpoint

GRACE_SECONDS = 2


class Connection(NamedTuple):
    """All that an agent elsewhere needs. The token is one of the town's own."""

    name: str
    url: str
    token: str


class Seat(NamedTuple):
    turns: Turns
    endpoint: Endpoint
    connection: Callable[[], Awaitable[Connection]]


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """The two deadlines are real time. `at` is a place; by default, the town's first."""

    kind: ClassVar[str]
    at: str | None = None
    start_seconds: float = 30
    turn_seconds: float = 600

    async def live(self, seat: Seat) -> int | None:
        """The agent's whole life. Returns a process's exit status, if it has one."""
        raise NotImplementedError


@dataclass(frozen=True)
class InProcess(Runtime):
    """`act` has the turn until it waits, in `receive` or `sleep`. It is ready once `start`, if given, has returned."""

    kind = "in-process"
    act: Callable[[Endpoint], Awaitable[object]]
    start: Callable[[], Awaitable[object]] | None = None

    async def live(self, seat: Seat) -> None:
        if self.start:
            await self.start()
        if await seat.turns.end():
            await self.act(seat.endpoint)


@dataclass(frozen=True)
class Outside(Runtime):
    """An agent that you start yourself. `invite` is given its connection. It is ready at its first POST /turn."""

    kind = "outside"
    invite: Callable[[Connection], object]

    async def live(self, seat: Seat) -> None:
        self.invite(await seat.connection())
        await asyncio.Event().wait()


@dataclass(frozen=True)
class Process(Runtime):
    """A command, in any language, with GYM_NAME, GYM_URL and GYM_TOKEN set. It is ready at its first POST /turn."""

    kind = "process"
    command: Sequence[str | Path]
    env: Mapping[str, str] = field(default_factory=dict)

    async def live(self, seat: Seat) -> int:
        given = {f"GYM_{key.upper()}": value for key, value in (await seat.connection())._asdict().items()}
        # Its output goes to standard error, since ours may be one JSON document.
        process = await asyncio.create_subprocess_exec(
            *self.command,
            env={**os.environ, **self.env, **given},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=2,
            start_new_session=True,
        )
        try:
            return await process.wait()
        except asyncio.CancelledError:
            # It has been told that the run is over.
            for ending in signal.SIGTERM, signal.SIGKILL:
                with suppress(TimeoutError):
                    return await asyncio.wait_for(process.wait(), GRACE_SECONDS)
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, ending)
            return await process.wait()
        finally:
            with suppress(ProcessLookupError):  # whatever it started goes with it
                os.killpg(process.pid, signal.SIGKILL)
