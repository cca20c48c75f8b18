"""Errors with a stable code, and a message that names the cause and the next step."""

from typing import Any


class WorkbenchError(Exception):
    exit_status: int

    def __init__(self, code: str, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(code, message, details)
        self.code = code
        self.message = message.encode(errors="backslashreplace").decode()  # it may quote what is not UTF-8
        self.details = details or {}

    def __str__(self) -> str:
        return self.message

    def document(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": self.message, **self.details}}


class Refusal(WorkbenchError):
    """The request was not carried out, and nothing changed."""

    exit_status = 2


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


def missing_extra(feature: str, extra: str) -> HostFailure:
    command = f'pip install ".[{extra}]"'
    return HostFailure(
        "missing_extra", f"{feature} needs the `{extra}` extra. In the project's checkout, run: {command}"
    )
