"""The events about hosting agents and residents. A cause is a class or a code, because a message may be private."""

import resident.events
from engine.protocol.events import Operational, Story
from gym.kernel.events import Catalog


class AgentEvent(Operational):
    agent: str
    runtime: str


class AgentRuntimeReady(AgentEvent):
    tag = "agent.runtime-ready/v1"


class AgentRuntimeStartFailed(AgentEvent):
    tag = "agent.runtime-start-failed/v1"
    cause: str


class AgentRuntimeCompleted(AgentEvent):
    tag = "agent.runtime-completed/v1"


class AgentRuntimeFailed(AgentEvent):
    tag = "agent.runtime-failed/v1"
    cause: str


class AgentProcessExited(AgentEvent):
    tag = "agent.process-exited/v1"
    code: int


class AgentProcessSignaled(AgentEvent):
    tag = "agent.process-signaled/v1"
    signal: str


AGENT_EVENTS = Catalog(
    AgentRuntimeReady,
    AgentRuntimeStartFailed,
    AgentRuntimeCompleted,
    AgentRuntimeFailed,
    AgentProcessExited,
    AgentProcessSignaled,
)


class Cast(Operational):
    tag = "resident.cast/v1"
    resident: str
    mind: str
    open: bool  # whether the episode lets the operator recast the part
    recast: bool
    midway: bool = False  # at a fork, in place of the mind that had played


class HostStarted(Operational):
    tag = "resident.host-started/v1"
    resident: str
    own_process: bool


class Restarted(Story):
    tag = "resident.restarted/v1"
    resident: str

    def sentence(self) -> str:
        return f"{self.resident}'s host stops, and another starts from the hearth."


class Crashed(Story):
    tag = "resident.crashed/v1"
    resident: str
    point: str
    path: str | None

    def sentence(self) -> str:
        where = f"{self.point} of {self.path}" if self.path else self.point
        return f"{self.resident}'s host is killed ({where}), and another starts from the hearth."


class ProcessKilled(Operational):
    tag = "resident.process-killed/v1"
    resident: str
    status: int  # the process's exit status


class ReturnOffered(Operational):
    tag = "resident.return-offered/v1"
    resident: str
    appointment: str
    attempt: int

    def sentence(self) -> str | None:
        again = f"The queue got no acknowledgement, and offers {self.resident} the same appointment again."
        return again if self.attempt > 1 else None


RESIDENT_EVENTS = Catalog(*resident.events.EVENTS, Cast, HostStarted, Restarted, Crashed, ProcessKilled, ReturnOffered)
