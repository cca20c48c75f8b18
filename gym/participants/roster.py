"""Starting a run's agents together, giving them their turns, and stopping them."""

import asyncio
import logging
import signal
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from engine.delivery import Delivery
from gym.kernel.run import Scheduled
from gym.participants import events
from gym.participants.actor import Endpoint
from gym.participants.agent import TURN, AgentContext, Connection, Runtime, Turns, turn_route
from gym.towns.town import Town
from resident.credentials import Bearer
from sandboxes.interrupts import cancels_this_task
from workbench.errors import HostFailure

_LOG = logging.getLogger(__name__)
_SIGNAL_NAMES = {known.value: known.name for known in signal.Signals}  # most real-time signals have only a number


@dataclass
class Agent:
    name: str
    runtime: Runtime
    turns: Turns
    life: "asyncio.Task[None] | None" = None
    ready: bool = False
    error: BaseException | None = None  # why it failed, if it did


class Roster(dict[str, Agent]):
    """A run's agents, by name."""

    def __init__(self, town: Town) -> None:
        self._town = town
        self._run = town.run
        self._by_token: dict[str, Turns] = {}
        town.run.on(TURN, self._give_turn, retries=0)
        town.arrival_watchers.append(self._wake)
        town.app.add_route("/turn", turn_route(town.run, self._by_token), methods=["POST"])

    async def start(self, runtimes: Mapping[str, Runtime]) -> None:
        """Start agents. No agent has a turn until all are ready. Raises HostFailure if one is not ready in time."""
        contexts = {name: await self._context(name, runtime) for name, runtime in runtimes.items()}
        for name, context in contexts.items():
            self[name].life = asyncio.create_task(self._live(self[name], context))
        await asyncio.gather(*(self._await_idle(self[name], self[name].runtime.start_seconds) for name in contexts))
        failed = [self[name] for name in contexts if self[name].turns.finished]
        for name in contexts:
            agent = self[name]
            if agent in failed:
                self._emit(events.AgentRuntimeStartFailed, agent, cause=type(agent.error).__name__)
            else:
                agent.ready = True
                self._emit(events.AgentRuntimeReady, agent)
                agent.turns.wake()
        if failed:
            raise HostFailure(
                "agent_not_ready", f"The agent {failed[0].name} did not start: {failed[0].error}"
            ) from failed[0].error

    async def stop(self) -> None:
        for agent in self.values():
            self._dismiss(agent)
        await asyncio.gather(*(agent.life for agent in self.values() if agent.life), return_exceptions=True)

    async def _context(self, name: str, runtime: Runtime) -> AgentContext:
        client = await self._town.admit(name, runtime.at)
        turns = Turns(self._run, name)
        self[name] = Agent(name, runtime, turns)

        async def connection() -> Connection:
            token = cast("Bearer", client.credential).token
            self._by_token[token] = turns
            return Connection(name, await self._town.address(), token)

        return AgentContext(turns, Endpoint(self._town, name, client, turns.wait), connection)

    async def _live(self, agent: Agent, context: AgentContext) -> None:
        try:
            status = await agent.runtime.live(context)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if cancels_this_task(error):
                raise
            self._fail(agent, error)
        else:
            if status is None:
                if not agent.turns.finished:
                    self._emit(events.AgentRuntimeCompleted, agent)
            elif status < 0:
                self._emit(events.AgentProcessSignaled, agent, signal=_SIGNAL_NAMES.get(-status, str(-status)))
            else:
                self._emit(events.AgentProcessExited, agent, code=status)
            if (status or not agent.ready) and not agent.turns.finished:
                agent.error = ChildProcessError(f"it ended with status {status}")
        finally:
            agent.turns.finish()

    async def _give_turn(self, event: Scheduled) -> None:
        agent = self[event.subject]
        agent.turns.give()
        await self._await_idle(agent, agent.runtime.turn_seconds)

    async def _await_idle(self, agent: Agent, seconds: float) -> None:
        try:
            async with asyncio.timeout(seconds):
                await agent.turns.idle()
        except TimeoutError:
            expected = "end its turn" if agent.ready else "get ready"
            self._fail(agent, TimeoutError(f"it did not {expected} within {seconds:g} s"))
            self._dismiss(agent)

    def _fail(self, agent: Agent, error: BaseException) -> None:
        agent.error = error
        if agent.ready:
            _LOG.warning("The agent %s failed, and the run goes on without it.", agent.name, exc_info=error)
            self._emit(events.AgentRuntimeFailed, agent, cause=type(error).__name__)

    def _dismiss(self, agent: Agent) -> None:
        if not agent.turns.finished and agent.life:
            agent.turns.finish()
            # A closing loop may have cancelled it already. Cancelling twice would leave a process no time to end.
            if not agent.life.cancelling():
                agent.life.cancel()

    def _wake(self, delivery: Delivery) -> None:
        if agent := self.get(delivery.recipient.name):
            agent.turns.wake()

    def _emit(self, kind: type[events.AgentEvent], agent: Agent, **more: Any) -> None:
        self._run.emit(kind(agent=agent.name, runtime=agent.runtime.kind, **more))
