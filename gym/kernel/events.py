"""The events that the kernel itself records. A cause is an exception's class, since its message may be private."""

from engine.protocol.events import Operational, Story
from gym.kernel.catalog import Catalog


class RunStarted(Operational):
    tag = "run.started/v1"
    spec: str


class ClockAdvanced(Story):
    tag = "run.clock-advanced/v1"
    by_ms: int


class HandlerFailed(Operational):
    tag = "run.handler-failed/v1"
    scheduled: str
    attempt: int
    cause: str


class ProgramSucceeded(Operational):
    """The program returned, whatever it found."""

    tag = "run.program-succeeded/v1"


class ProgramFailed(Operational):
    tag = "run.program-failed/v1"
    cause: str


class ProgramInterrupted(Operational):
    tag = "run.program-interrupted/v1"


class HarnessFailed(Operational):
    tag = "run.harness-failed/v1"
    cause: str


EVENTS = Catalog(
    RunStarted, ClockAdvanced, HandlerFailed, ProgramSucceeded, ProgramFailed, ProgramInterrupted, HarnessFailed
)
