"""Checking values against an untrusted schema, without letting it hang the host."""

import json
import os
import re
import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from subprocess import Popen
from typing import IO, Any, cast

import msgspec

from sandboxes.children import launch
from sandboxes.outcomes import WorkerLost
from sandboxes.validation import BadSchema, Problem, checker_for
from sandboxes.wire import Kind, receive, send

# A schema is checked in a child process if it could take time out of proportion to the value: by its size or a keyword.
SMALL_SCHEMA = 4096
RISKY = re.compile(rb'"(pattern|patternProperties|\$ref|\$dynamicRef|unevaluatedItems|unevaluatedProperties)":|"regex"')
TOO_COSTLY = "takes too long to check: simplify the schema's patterns and references"

_encode = msgspec.json.Encoder().encode
_idle: list[Popen[bytes]] = []
os.register_at_fork(after_in_child=_idle.clear)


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
    """None when the check cost the child's life."""
    child = _take()
    try:
        send(cast("IO[bytes]", child.stdin), Kind.BATCH, 0, b"\n".join(lines))
        reply = receive(cast("IO[bytes]", child.stdout))
    except BaseException as error:
        status = child.wait() if isinstance(error, EOFError | BrokenPipeError) else None
        _end(child)
        if status is None:
            raise
        if -status in (signal.SIGPROF, signal.SIGSEGV, signal.SIGABRT):
            return None
        raise WorkerLost(f"the schema checker ended with status {status}") from None
    _idle.append(child)
    if reply.kind == Kind.STOPPED:
        raise BadSchema(*json.loads(reply.payload))
    return msgspec.json.decode(reply.payload, type=list[Problem | None])


def _take() -> Popen[bytes]:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _end(child)
        return child
    return launch("sandboxes.validation", "jsonschema_rs")


def _end(child: Popen[bytes]) -> None:
    with child:
        child.kill()


def close_checkers() -> None:
    with suppress(IndexError):
        while True:
            _end(_idle.pop())
