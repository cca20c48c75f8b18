"""Checking values against an untrusted schema, without letting it hang the host."""

import json
import re
import signal
from collections.abc import Iterator, Sequence
from subprocess import DEVNULL, PIPE
from typing import Any

import msgspec

from sandboxes.bootstrap import ENVIRONMENT, isolated_command
from sandboxes.children import Child
from sandboxes.pool import IdleProcesses
from sandboxes.validation import BadSchema, Problem, checker_for
from sandboxes.wire import Kind, WorkerLost, receive, send

# A large schema, or one with these keywords, can be slow even for a small value. It is checked in a child process.
SMALL_SCHEMA = 4096
RISKY = re.compile(rb'"(pattern|patternProperties|\$ref|\$dynamicRef|unevaluatedItems|unevaluatedProperties)":|"regex"')
TOO_COSTLY = "takes too long to check: simplify the schema's patterns and references"

_encode = msgspec.json.Encoder().encode
_checkers = IdleProcesses[Child](kept=1)


class Schema:
    def __init__(self, schema: dict[str, Any] | bool) -> None:
        self._text = _encode(schema)
        self._risky = len(self._text) > SMALL_SCHEMA or bool(RISKY.search(self._text))

    def check_itself(self) -> None:
        """Raises BadSchema."""
        if not self._risky:
            checker_for(self._text)
        elif _ask([self._text]) is None:
            raise BadSchema([], f"it {TOO_COSTLY}")

    def problems(self, values: Sequence[Any]) -> Iterator[Problem | None]:
        """For each value, the first way in which it breaks the schema. Raises WorkerLost."""
        if not self._risky:
            yield from map(checker_for(self._text), values)
        elif (found := _ask([self._text, *map(_encode, values)])) is not None:
            yield from found
        elif len(values) > 1:
            for value in values:
                yield from self.problems([value])
        else:
            yield [], f"it {TOO_COSTLY}"


def _ask(lines: list[bytes]) -> list[Problem | None] | None:
    """Check in a child process. Returns None if that took too much time or stack, which ends the child."""
    child = _checkers.take(lambda idle: idle[0] if idle else None) or _start_checker()
    try:
        send(child.stdin, Kind.BATCH, 0, b"\n".join(lines))
        reply = receive(child.stdout)
    except (EOFError, BrokenPipeError):
        with child:
            status = child.stop(asked_already=True)
        if -status in (signal.SIGPROF, signal.SIGSEGV, signal.SIGABRT):
            return None
        raise WorkerLost(f"the schema checker ended with status {status}") from None
    except BaseException:
        child.close()
        raise
    _checkers.add(child)
    if reply.kind == Kind.STOPPED:
        raise BadSchema(*json.loads(reply.payload))
    return msgspec.json.decode(reply.payload, type=list[Problem | None])


def _start_checker() -> Child:
    command = isolated_command("sandboxes.validation", "jsonschema_rs")
    return Child(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, cwd="/", env=ENVIRONMENT)


def close_checkers() -> None:
    _checkers.close()
