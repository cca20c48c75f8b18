"""How a run ends, and what a worker reports of it."""

from typing import Any, ClassVar, Literal

from msgspec import Struct


class _Outcome(Struct, tag_field="status", omit_defaults=True, gc=False):
    pass


class Completed(_Outcome, tag="completed"):
    status: ClassVar[Literal["completed"]] = "completed"
    output: Any


class NotApplicable(_Outcome, tag="not_applicable"):
    status: ClassVar[Literal["not_applicable"]] = "not_applicable"
    reason: str


class NeedsAgent(_Outcome, tag="needs_agent"):
    status: ClassVar[Literal["needs_agent"]] = "needs_agent"
    reason: str
    context: Any


class Failed(_Outcome, tag="failed"):
    status: ClassVar[Literal["failed"]] = "failed"
    code: str
    message: str


class Errored(_Outcome, tag="error"):
    """The host ended the run. `place` is a file, line and column in the TypeScript."""

    status: ClassVar[Literal["error"]] = "error"
    code: str
    message: str
    place: str | None = None


Outcome = Completed | NotApplicable | NeedsAgent | Failed | Errored


class HostCall(Struct, gc=False):
    """A capability call that waits for its answer."""

    name: str
    input: Any
    stack: str = ""


class Report(Struct, gc=False):
    """A run's state when it can go no further: it has an `outcome`, or it waits for the answers to `calls`."""

    outcome: Outcome | None = None
    calls: tuple[HostCall, ...] = ()
    answered: int = 0
    log: tuple[str, ...] = ()
    stack: str = ""
