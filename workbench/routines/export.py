"""Routines as one hash-checked JSON document, for moving them between stores and processes."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Raw, Struct

from workbench.base.json_values import NotJson, canonical, digest, encode, short
from workbench.errors import HostFailure, Refusal
from workbench.routines.compiler.source_map import is_readable
from workbench.routines.routine import Routine
from workbench.routines.task_checks import freeze_task
from workbench.routines.version import ENTRY, Version

FORMAT = 1


class Damaged(HostFailure):
    pass


class Entry(Struct, forbid_unknown_fields=True):
    task_id: str
    version_id: str
    paused: bool
    task: Any
    version: Any


class _Bundle(Struct, forbid_unknown_fields=True):
    routine_workbench_export: int
    routines: list[Entry]


def pack(routines: Iterable[tuple[Routine, bool]]) -> bytes:
    """Each routine comes with whether it is paused."""
    entries = [
        Entry(one.task.id, one.version.id, paused, Raw(one.task.body), Raw(one.version.body))
        for one, paused in routines
    ]
    return encode(_Bundle(FORMAT, entries)) + b"\n"


def unpack(document: Any, source: str) -> list[tuple[Routine, bool]]:
    """Raises Refusal for another format, and Damaged. Reformatting the JSON is no damage."""
    if not isinstance(document, dict) or document.get("routine_workbench_export") != FORMAT:
        advice = "Name a file that `workbench export` wrote, or upgrade routine-workbench."
        raise Refusal("unknown_format", f"{source} is not an export that this release knows. {advice}")
    try:
        return [(_routine(entry), entry.paused) for entry in msgspec.convert(document, _Bundle).routines]
    except (msgspec.ValidationError, NotJson, ValueError) as error:
        raise Damaged("corrupt", f"{source} is damaged, or was edited: {error}.") from None


def _routine(entry: Entry) -> Routine:
    body = canonical(entry.version)
    if (digest(canonical(entry.task)), digest(body)) != (entry.task_id, entry.version_id):
        raise ValueError(f"version {short(entry.version_id)} or its task does not match its hash")
    # Anyone can compute a hash, so the records are checked as if they were new.
    task, version = freeze_task(entry.task, "The exported task"), Version.decode(body)
    code = version.code
    if not (task.id == code.task == entry.task_id and code.format == 1 and ENTRY in code.sources and is_readable(code)):
        raise ValueError(f"version {short(entry.version_id)} is not well formed")
    return Routine(task, version)
