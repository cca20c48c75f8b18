"""The container's side: do the job that comes on standard input, and leave the answer in the mounted folder."""

import pickle
import sys
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from sandboxes.containers import MOUNT
from sandboxes.interrupts import interrupt_on_termination
from workbench.errors import ErrorRecord, WorkbenchError

ANSWER = "answer.json"


class Answer(Struct):
    result: Raw = Raw(b"null")
    error: ErrorRecord | None = None


def main() -> None:
    interrupt_on_termination()  # a container's first process would ignore SIGTERM
    try:
        answer = Answer(Raw(msgspec.json.encode(pickle.load(sys.stdin.buffer)())))
    except KeyboardInterrupt:
        sys.exit(130)
    except WorkbenchError as error:
        answer = Answer(error=ErrorRecord.of(error))
    Path(MOUNT, ANSWER).write_bytes(msgspec.json.encode(answer))
