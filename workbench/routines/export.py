"""Routines as one hash-checked JSON document, for moving them between stores and processes."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Raw, Struct

from workbench.base.json_values import canonical, short
from workbench.base.sealed_files import SealedFile
from workbench.routines.compiler.source_map import is_readable
from workbench.routines.routine import Routine
from workbench.routines.task_checks import freeze_task
from workbench.routines.version import ENTRY, Version

FORMAT = 1


class Entry(Struct, forbid_unknown_fields=True):
    task_id: str
    version_id: str
    paused: bool
    task: Any
    version: Any


class _Export(SealedFile):
    NOUN = "an export"
    COMMAND = "workbench export"
    VERSIONS = (FORMAT,)

    routine_workbench_export: int
    routines: list[Entry]

    def hashed_parts(self) -> Iterator[tuple[str, bytes]]:
        for entry in self.routines:
            yield entry.task_id, canonical(entry.task)
            yield entry.version_id, canonical(entry.version)


def pack(routines: Iterable[tuple[Routine, bool]]) -> bytes:
    """Encode routines as an export. Each item is a routine, and whether it is paused."""
    entries = [
        Entry(one.task.id, one.version.id, paused, Raw(one.task.body), Raw(one.version.body))
        for one, paused in routines
    ]
    return _Export(FORMAT, entries).encode() + b"\n"


def unpack(data: Any, source: str) -> list[tuple[Routine, bool]]:
    """Decode an export from bytes or parsed JSON. Reformatting the JSON does not count as damage.

    Raises Refusal for another format, and Damaged for a damaged export.
    """
    entries = _Export.decode(data, source).routines
    with _Export.checking(source):
        return [(_routine(entry), entry.paused) for entry in entries]


def _routine(entry: Entry) -> Routine:
    """Check an entry as if it were new. Its hash is not enough, because anyone can compute one."""
    task = freeze_task(entry.task, "The exported task")
    version = Version.decode(canonical(entry.version))
    code = version.code
    if not (task.id == code.task == entry.task_id and code.format == 1 and ENTRY in code.sources and is_readable(code)):
        raise ValueError(f"version {short(entry.version_id)} is not well formed")
    return Routine(task, version)
