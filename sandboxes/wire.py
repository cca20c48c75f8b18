"""Frames between the host and a worker: a kind, a number and a payload."""

import struct
from enum import IntEnum
from typing import IO, NamedTuple

HEADER = struct.Struct("<BqI")


class Kind(IntEnum):
    # To a worker. The number is the slot that holds the program.
    LOAD = 1
    BATCH = 2
    START = 3
    RESUME = 4
    PROBE = 5
    # From a worker. The number is the CPU time used, in microseconds.
    READY = 6
    REPLY = 7
    LAST_REPLY = 8
    # From its watchdog. The number is the position of a run in its batch.
    SLOW = 9
    STOPPED = 10


class WorkerLost(Exception):
    """A worker died or never answered, and the routine was not the cause. It is never a run's outcome."""


class Frame(NamedTuple):
    kind: int
    number: int
    payload: bytes


def send(pipe: IO[bytes], kind: Kind, number: int = 0, payload: bytes = b"") -> None:
    unsent = memoryview(HEADER.pack(kind, number, len(payload)) + payload)
    while unsent:
        unsent = unsent[pipe.write(unsent) :]


def receive(pipe: IO[bytes]) -> Frame:
    """Raises EOFError when the other side has gone."""
    kind, number, size = HEADER.unpack(_read(pipe, HEADER.size))
    return Frame(kind, number, _read(pipe, size))


def _read(pipe: IO[bytes], size: int) -> bytes:
    # The pipes are unbuffered, so that poll() sees every frame.
    parts = []
    while size:
        parts.append(pipe.read(min(size, 1 << 18)))
        if not parts[-1]:
            raise EOFError
        size -= len(parts[-1])
    return b"".join(parts)
