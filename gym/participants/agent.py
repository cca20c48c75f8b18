"""An agent that runs by itself: the ways to run it, and how it takes turns."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from engine.endpoints import endpoint
from engine.protocol.messages import TownRefusal, Wire, validated
from engine.protocol.proofs import Message
from gym.kernel.events import Misuse
from gym.kernel.run import Run
from gym.participants.actor import Endpoint
from sandboxes.children import Child
from sandboxes.interrupts import in_thread
from workbench.base.instants import instant_text
from workbench.base.json_values import encode

TURN = "agent.turn"


class Turns:
    """One agent's turns. It has the turn from the start until its first `end`, which says that it is ready."""

    def __init__(self, run: Run, name: str) -> None:
        self.finished = False
        self._run = run
        self._name = name
        self._idle = asyncio.Event()
        self._next: asyncio.Future[bool] | None = None

    def wake(self, at_ms: int | None = None) -> None:
        """Schedule a turn now, or at `at_ms`. At most one turn of each of these two kinds is scheduled."""
        reason = "now" if at_ms is None else "alarm"
        id = f"{TURN}:{reason}:{self._name}"
        schedule = self._run.schedule
        if not self.finished and (at_ms is not None or id not in schedule.pending):
            schedule.add(at_ms or self._run.clock(), TURN, self._name, id)

    async def end(self, alarm_ms: int | None = None) -> bool:
        """The agent ends its turn, and waits for the next. False means that its part in the run is over."""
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
        """End turns until `until` holds, for an endpoint that waits. Returns False if the deadline comes first."""
        while True:
            if not await self.end(deadline_ms):
                raise asyncio.CancelledError
            if until():
                return True
            if deadline_ms is not None and self._run.clock() >= deadline_ms:
                return False

    def give(self) -> None:
        """The run lets the agent act. The run must then wait until the agent is `idle`."""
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


class Connection(NamedTuple):
    """What an agent in another process needs to reach the town. The token is an ordinary token of the town."""

    name: str
    url: str
    token: str


class AgentContext(NamedTuple):
    turns: Turns
    endpoint: Endpoint
    connection: Callable[[], Awaitable[Connection]]


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """A way to run an agent. It starts at the place `at`, or else at the town's first. Both limits are in real time."""

    kind: ClassVar[str]
    at: str | None = None
    start_seconds: float = 30
    turn_seconds: float = 600

    async def live(self, context: AgentContext) -> int | None:
        """Run the agent until it ends. Returns its exit status, if it is a process."""
        raise NotImplementedError


@dataclass(frozen=True)
class InProcess(Runtime):
    """`act` has the turn until it waits, in `receive` or `sleep`. It is ready once `start`, if given, has returned."""

    kind = "in-process"
    act: Callable[[Endpoint], Awaitable[object]]
    start: Callable[[], Awaitable[object]] | None = None

    async def live(self, context: AgentContext) -> None:
        if self.start:
            await self.start()
        if await context.turns.end():
            await self.act(context.endpoint)


@dataclass(frozen=True)
class Outside(Runtime):
    """An agent that you start yourself. `invite` is given its connection. It is ready at its first POST /turn."""

    kind = "outside"
    invite: Callable[[Connection], object]

    async def live(self, context: AgentContext) -> None:
        self.invite(await context.connection())
        await asyncio.Event().wait()


@dataclass(frozen=True)
class Process(Runtime):
    """A command, in any language, with GYM_NAME, GYM_URL and GYM_TOKEN set. It is ready at its first POST /turn."""

    kind = "process"
    command: Sequence[str | Path]
    env: Mapping[str, str] = field(default_factory=dict)

    async def live(self, context: AgentContext) -> int | None:
        given = {f"GYM_{key.upper()}": value for key, value in (await context.connection())._asdict().items()}
        with Child(self.command, env={**os.environ, **self.env, **given}) as child:
            try:
                return await in_thread(child.wait)
            except asyncio.CancelledError:  # it has been told that the run is over
                return await in_thread(lambda: child.stop(asked_already=True))


class EndTurn(Wire):
    sleep: str | None = None  # wake me after this long, even if nothing arrives


def turn_route(run: Run, turns_by_token: Mapping[str, Turns]) -> Callable[[Request], Awaitable[Response]]:
    """The handler of POST /turn, with which an agent in another process ends its turn."""

    async def end_turn(request: Request, message: Message) -> str:
        turns = turns_by_token.get(message.headers.get("authorization", "").partition(" ")[2])
        if turns is None:
            raise TownRefusal("unauthorized", "Send `Authorization: Bearer TOKEN` with an agent's token.", 401)
        sleep = validated(EndTurn.model_validate_json, message.body or b"{}").sleep
        try:
            goes_on = await turns.end(None if sleep is None else run.after(sleep))
        except (Misuse, RuntimeError) as error:
            raise TownRefusal("invalid_input", str(error), 422) from None
        return encode({"over": not goes_on, "now": instant_text(run.clock())}).decode()

    return endpoint(end_turn)
