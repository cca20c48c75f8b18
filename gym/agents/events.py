"""What became of each agent's runtime. A cause is a class or a code, since a message may be private."""

from engine.protocol.events import Operational
from gym.kernel.catalog import Catalog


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


EVENTS = Catalog(
    AgentRuntimeReady,
    AgentRuntimeStartFailed,
    AgentRuntimeCompleted,
    AgentRuntimeFailed,
    AgentProcessExited,
    AgentProcessSignaled,
)
