"""The events that the kernel itself records."""

from engine.protocol.events import Event, Operational, Story


class RunStarted(Operational):
    tag = "run.started/v1"


class ClockAdvanced(Story):
    tag = "run.clock-advanced/v1"
    by_ms: int


class ProgramSucceeded(Operational):
    """The program returned, whatever it found."""

    tag = "run.program-succeeded/v1"


class ProgramFailed(Operational):
    tag = "run.program-failed/v1"
    cause: str  # the exception's class: its message may be private


class ProgramInterrupted(Operational):
    tag = "run.program-interrupted/v1"


EVENTS: list[type[Event]] = [RunStarted, ClockAdvanced, ProgramSucceeded, ProgramFailed, ProgramInterrupted]
