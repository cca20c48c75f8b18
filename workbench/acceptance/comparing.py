"""How two versions of a routine differ on paper."""

from difflib import unified_diff

import msgspec
from msgspec import Struct

from workbench.acceptance.differences import differences
from workbench.acceptance.weakening import changed_cases
from workbench.routines.evaluation import Difference
from workbench.routines.routine import Routine
from workbench.routines.task import Task


class Changes(Struct):
    """In `contract`, `expected` is the old value and `actual` the new one."""

    source: str  # a unified diff
    contract: list[Difference]
    cases_added: list[str]
    cases_dropped: list[str]
    cases_altered: list[str]
    capabilities_added: list[str]
    capabilities_removed: list[str]


def compare(old: Routine, new: Routine) -> Changes:
    before, after = old.version.code.sources, new.version.code.sources
    lines: list[str] = []
    for name in sorted(before | after):
        was, now = (side.get(name, "").split("\n") for side in (before, after))
        lines += unified_diff(was, now, f"a/{name}", f"b/{name}", lineterm="")
    if not lines and old.version.code.javascript != new.version.code.javascript:
        lines = ["(the sources are the same, but the bundled packages or modules differ)"]
    dropped, altered = changed_cases(old.task, new.task)
    added, _ = changed_cases(new.task, old.task)
    had, has = set(old.contract.capabilities), set(new.contract.capabilities)
    terms = differences("contract", _terms(old.task), _terms(new.task))
    return Changes("\n".join(lines), terms, added, dropped, altered, sorted(has - had), sorted(had - has))


def _terms(task: Task) -> object:
    return {
        **msgspec.structs.asdict(task.contract),
        "limits": msgspec.to_builtins(task.contract.limits),
        "capabilities": None,
        "evaluation": task.mode,
    }
