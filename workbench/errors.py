"""Errors with a stable code, and a message that names the cause and the next step."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from sandboxes.wire import WorkerLost

Spelling = Callable[[str, Any], str]  # how a caller writes an argument, from its name in Python and its value


def _as_keyword(name: str, value: Any) -> str:
    return f"{name}={value!r}"


class WorkbenchError(Exception):
    exit_status: int

    def __init__(self, code: str, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(code, message, details)
        self.code = code
        self.message = message.encode(errors="backslashreplace").decode()  # it may quote what is not UTF-8
        self.details = details or {}
        self._suggestion: tuple[str, str, Any] | None = None

    def suggesting(self, sentence: str, **argument: Any) -> Self:
        """Add a sentence that suggests an argument. Each interface fills the {} with it, in its own syntax."""
        [(name, value)] = argument.items()
        self._suggestion = sentence, name, value
        self.message += self._suggested(_as_keyword)
        return self

    def _suggested(self, spell: Spelling | None) -> str:
        if not (self._suggestion and spell):
            return ""
        sentence, name, value = self._suggestion
        return f" {sentence.format(spell(name, value))}"

    def worded(self, spell: Spelling | None = None) -> str:
        """The message for an interface other than Python. Without `spell`, it suggests no argument."""
        return self.message.replace(self._suggested(_as_keyword), self._suggested(spell), 1)

    def __str__(self) -> str:
        return self.message

    def document(self, message: str | None = None) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": message or self.message, **self.details}}


class Refusal(WorkbenchError):
    """The request was not carried out, and nothing changed."""

    exit_status = 2


class Unfinished(WorkbenchError):
    """A later step was refused after something had changed. The message says what."""

    exit_status = 1


class HostFailure(WorkbenchError):
    """The machine, the store or a worker failed. It says nothing about the routine."""

    exit_status = 3


class CapabilityError(Exception):
    """Raised by a capability to reject `host.call`. The routine sees `code`, and may catch it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class Denied(CapabilityError):
    """Raised by a capability to end the run, because the call is not granted."""

    def __init__(self, message: str) -> None:
        super().__init__("denied", message)


class ErrorRecord(NamedTuple):
    """An error as plain data, for a child process to pass back to its owner."""

    kind: str
    code: str
    message: str

    @classmethod
    def of(cls, error: WorkbenchError | Denied) -> Self:
        for kind in Denied, Refusal, Unfinished:
            if isinstance(error, kind):
                return cls(kind.__name__, error.code, error.message)
        return cls(HostFailure.__name__, error.code, error.message)

    def error(self) -> WorkbenchError | Denied:
        if self.kind == Denied.__name__:
            return Denied(self.message)
        kinds = {Refusal.__name__: Refusal, Unfinished.__name__: Unfinished}
        return kinds.get(self.kind, HostFailure)(self.code, self.message)


class _LostWorkerReporter:
    """Turns WorkerLost into a HostFailure. It is a class because @contextmanager is too slow for each call of a run."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, WorkerLost):
            message = f"A sandbox worker was lost: {error}. This is no verdict on the routine. Try again."
            raise HostFailure("worker_lost", message) from error


reporting_lost_workers = _LostWorkerReporter()


def missing_extra(feature: str, extra: str) -> HostFailure:
    command = f'pip install ".[{extra}]"'
    return HostFailure(
        "missing_extra", f"{feature} needs the `{extra}` extra. In the project's checkout, run: {command}"
    )
