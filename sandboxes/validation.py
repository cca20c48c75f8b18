"""JSON Schema 2020-12 validation, here or in a child process. It checks formats, and refuses outside references."""

import json
import signal
from collections.abc import Callable
from functools import lru_cache
from typing import IO, Any, NoReturn

import jsonschema_rs

from sandboxes.wire import Kind, receive, send

CPU_SECONDS = 1.0
CPU_SECONDS_A_BYTE = 2e-7
MASK = "\ufffc"  # replaces the value in a message, which would otherwise hold all of it

ErrorKind = jsonschema_rs.ValidationErrorKind
Problem = tuple[list[str | int], str]  # where, and what


class BadSchema(ValueError):
    """Its arguments are a Problem."""


def _refuse_reference(uri: str) -> NoReturn:
    raise ValueError("a schema cannot refer to anything outside itself")


@lru_cache(64)
def checker_for(schema: bytes) -> Callable[[Any], Problem | None]:
    """A function that gives the first way in which a value breaks `schema`. Raises BadSchema."""
    try:
        validator = jsonschema_rs.Draft202012Validator(
            json.loads(schema), validate_formats=True, retriever=_refuse_reference, mask=MASK
        )
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        path = getattr(error, "instance_path", [])
        message = str(error).splitlines()[0][:500]
        if path[-1:] == ["type"]:
            message = "a type is one of array, boolean, integer, null, number, object and string"
        raise BadSchema(path, message) from None

    def check(value: Any) -> Problem | None:
        try:
            validator.validate(value)
        except jsonschema_rs.ValidationError as error:
            return _problem(error)
        return None

    return check


def _problem(error: jsonschema_rs.ValidationError) -> Problem:
    if isinstance(error.kind, ErrorKind.AnyOf | ErrorKind.OneOfNotValid):
        # If only one choice can be meant for this value, report its error, which names the wrong field.
        meant = [faults for faults in error.kind.context if not any(_rules_out(one, error) for one in faults)]
        if len(meant) == 1 and meant[0]:
            return _problem(meant[0][0])
    if isinstance(error.kind, ErrorKind.FalseSchema):
        closed = error.schema_path[-1:] == ["additionalProperties"]
        return error.instance_path, "it may have no properties" if closed else "the schema allows nothing here"
    shown = "it" if isinstance(error.instance, dict | list) else json.dumps(error.instance, ensure_ascii=False)
    return error.instance_path, error.message.replace(MASK, shown[:80], 1)[:500]


def _rules_out(fault: jsonschema_rs.ValidationError, choice: jsonschema_rs.ValidationError) -> bool:
    """The value is of another type, or has another constant as its tag."""
    depth = len(fault.instance_path) - len(choice.instance_path)
    return (isinstance(fault.kind, ErrorKind.Type) and depth == 0) or (
        isinstance(fault.kind, ErrorKind.Constant) and depth <= 1
    )


def main(requests: IO[bytes], replies: IO[bytes]) -> None:
    """A request is a schema and values, one a line. The kernel ends the process when one takes too long."""
    while True:
        schema, *values = receive(requests).payload.split(b"\n")
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS + CPU_SECONDS_A_BYTE * len(schema))
        try:
            check, problems = checker_for(schema), []
            for value in values:
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS + CPU_SECONDS_A_BYTE * len(value))
                problems.append(check(json.loads(value)))
            send(replies, Kind.REPLY, 0, json.dumps(problems).encode())
        except BadSchema as error:
            send(replies, Kind.STOPPED, 0, json.dumps(error.args).encode())
