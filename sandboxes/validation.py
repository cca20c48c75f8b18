"""JSON Schema 2020-12, with formats checked and no outside reference. `main` does the same in a child process."""

import json
import signal
from collections.abc import Callable
from functools import lru_cache
from typing import IO, Any, NoReturn

import jsonschema_rs

from sandboxes.wire import Kind, receive, send

CPU_SECONDS = 1.0
CPU_SECONDS_A_BYTE = 2e-7
Problem = tuple[list[str | int], str]  # where, and what


class BadSchema(ValueError):
    """Its arguments are a Problem."""


def _refuse_reference(uri: str) -> NoReturn:
    raise ValueError("a schema cannot refer to anything outside itself")


@lru_cache(64)
def checker_for(schema: bytes) -> Callable[[Any], Problem | None]:
    """The first way in which a value breaks `schema`. Raises BadSchema."""
    try:
        validator = jsonschema_rs.Draft202012Validator(
            json.loads(schema), validate_formats=True, retriever=_refuse_reference, mask="the value"
        )
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        path, message = getattr(error, "instance_path", []), str(error).splitlines()[0][:500]
        if path[-1:] == ["type"]:
            message = "a type is one of array, boolean, integer, null, number, object and string"
        raise BadSchema(path, message) from None

    def check(value: Any) -> Problem | None:
        try:
            validator.validate(value)
        except jsonschema_rs.ValidationError as error:
            shown = "it" if isinstance(error.instance, dict | list) else json.dumps(error.instance, ensure_ascii=False)
            return error.instance_path, error.message.replace("the value", shown[:80], 1)[:500]
        return None

    return check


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
