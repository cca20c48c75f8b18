"""Whether a new task asks less of a routine than an old one did."""

from workbench.routines.task import Case, Task
from workbench.values import encode


def weakenings(old: Task, new: Task) -> list[str]:
    """The frozen cases that were dropped or altered, and a looser matching mode. A new name or label is no change."""
    if old.id == new.id:
        return []
    kept, names = {_demand(case) for case in new.cases}, {case.name for case in new.cases}
    found = [
        f"case {case.name!r} was {'altered' if case.name in names else 'dropped'}"
        for case in old.cases
        if _demand(case) not in kept
    ]
    if (old.mode, new.mode) == ("exact_calls", "read_only_behavior"):
        found.append("matching was loosened from exact_calls to read_only_behavior")
    return found


def _demand(case: Case) -> bytes:
    return encode([case.input, case.calls, case.expected, case.now, case.seed])
