"""Whether a new task asks less of a routine than an old one did."""

from workbench.routines.task import Case, Task
from workbench.values import encode


def changed_cases(old: Task, new: Task) -> tuple[list[str], list[str]]:
    """The names of the old cases that were dropped, and that were altered. A new name or label is no change."""
    if old.id == new.id:
        return [], []
    kept, names = {demand(case) for case in new.cases}, {case.name for case in new.cases}
    gone = [case.name for case in old.cases if demand(case) not in kept]
    return [name for name in gone if name not in names], [name for name in gone if name in names]


def weakenings(old: Task, new: Task) -> list[str]:
    dropped, altered = changed_cases(old, new)
    found = [f"case {name!r} was dropped" for name in dropped] + [f"case {name!r} was altered" for name in altered]
    if (old.mode, new.mode) == ("exact_calls", "read_only_behavior"):
        found.append("matching was loosened from exact_calls to read_only_behavior")
    if new.contract.min_mutation_score < old.contract.min_mutation_score:
        found.append("the required mutation score was lowered")
    return found


def demand(case: Case) -> bytes:
    return encode([case.input, case.calls, case.expected, case.now, case.seed])
