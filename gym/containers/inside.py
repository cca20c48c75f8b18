"""The container's side: do the job that comes on standard input, and leave the answer in the mounted folder."""

import pickle
import signal
import sys
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from sandboxes.children import interrupt
from sandboxes.containers import MOUNT
from workbench.errors import Refusal, WorkbenchError

ANSWER = "answer.json"


class Answer(Struct):
    result: Raw = Raw(b"null")
    error: tuple[str, str] | None = None
    refused: bool = False


def main() -> None:
    signal.signal(signal.SIGTERM, interrupt)  # a container's first process would ignore it
    try:
        answer = Answer(Raw(msgspec.json.encode(pickle.load(sys.stdin.buffer)())))
    except KeyboardInterrupt:
        sys.exit(130)
    except WorkbenchError as error:
        answer = Answer(error=(error.code, error.message), refused=isinstance(error, Refusal))
    Path(MOUNT, ANSWER).write_bytes(msgspec.json.encode(answer))
