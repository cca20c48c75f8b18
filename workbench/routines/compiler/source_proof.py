"""Proving that a version's JavaScript comes from the source that it shows, by compiling that source again."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from workbench.errors import Refusal
from workbench.routines.compiler.build import compile_beside
from workbench.routines.routine import Routine
from workbench.routines.version import ENTRY, Code


class Doubt(NamedTuple):
    """Why a version is not proved to come from its source."""

    reason: str
    mismatch: bool = False  # it is proved that the source does not give this JavaScript


def doubt_about(routine: Routine, packages: Path | None) -> Doubt | None:
    """Compile the version's source again. None if that gives the same version.

    Raises HostFailure if there is no compiler.
    """
    code = routine.version.code
    try:
        fresh = compile_beside(routine.task, code.sources[ENTRY], code, packages).code
    except (Refusal, OSError, ValueError, RecursionError):  # the files' names come from outside too
        return Doubt("its files do not compile here")
    same_code = (fresh.javascript, fresh.web_globals) == (code.javascript, code.web_globals)
    if replace(fresh, engine=code.engine) == code:
        return None
    if fresh.engine != code.engine:
        return Doubt("another compiler made it, and this one gives another result")
    if same_code or not _is_self_contained(fresh) or fresh.source_map["sources"] != code.source_map["sources"]:
        return Doubt("it compiles to something else here, perhaps because its packages or modules differ")
    return Doubt("its JavaScript was not compiled from that source", mismatch=True)


def _is_self_contained(code: Code) -> bool:
    """Whether the stored files alone decide the result. A package.json can change how a JavaScript file is read."""
    return all(name in code.sources and name.endswith((".ts", ".json")) for name in code.source_map["sources"])
