"""How two tasks differ, whether the new one asks less, and making a new task from an old one."""

import re
from collections.abc import Mapping, Sequence
from difflib import unified_diff
from itertools import count
from typing import Any

import msgspec
from msgspec import Struct

from workbench.acceptance.differences import differences
from workbench.base.json_values import encode
from workbench.errors import Refusal
from workbench.routines.routine import Routine
from workbench.routines.task import Case, Task
from workbench.routines.task_checks import freeze_task
from workbench.routines.version import Difference


def changed_cases(old: Task, new: Task) -> tuple[list[str], list[str]]:
    """The names of the old cases that were dropped, and that were altered. A new name or label is no change."""
    if old.id == new.id:
        return [], []
    kept = {demand(case) for case in new.cases}
    names = {case.name for case in new.cases}
    gone = [case.name for case in old.cases if demand(case) not in kept]
    return [name for name in gone if name not in names], [name for name in gone if name in names]


def weakenings(old: Task, new: Task) -> list[str]:
    """Each way in which the new task asks less than the old one."""
    dropped, altered = changed_cases(old, new)
    found = [f"case {name!r} was dropped" for name in dropped] + [f"case {name!r} was altered" for name in altered]
    if (old.mode, new.mode) == ("exact_calls", "read_only_behavior"):
        found.append("matching was loosened from exact_calls to read_only_behavior")
    if new.contract.min_mutation_score < old.contract.min_mutation_score:
        found.append("the required mutation score was lowered")
    return found


def demand(case: Case) -> bytes:
    """What a case requires of a routine, without its name and labels."""
    return encode([case.input, case.calls, case.expected, case.now, case.seed])


class Changes(Struct):
    """How two versions differ. In `contract`, `expected` is the old value and `actual` is the new one."""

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
    """The settings of a task, for comparing. Capabilities are compared separately."""
    return {
        **msgspec.structs.asdict(task.contract),
        "limits": msgspec.to_builtins(task.contract.limits),
        "capabilities": None,
        "evaluation": task.mode,
    }


def extended(task: Task, examples: Sequence[Any], contract: Mapping[str, Any]) -> Task:
    """The task with `examples` added, and with the fields of `contract` replaced.

    An example is a case. It may leave out its name, and give `output` in place of `expected`. One that the task already
    has is skipped. Raises Refusal, naming any old case that no longer fits.
    """
    document = task.document()
    document["contract"] |= contract
    if document["contract"]["name"] != task.name:
        raise Refusal("invalid_task", "A revision cannot rename a routine. Push it under the new name instead.")
    taken = {case.name for case in task.cases}
    numbered = (f"example {number}" for number in count(1))
    names = (name for name in numbered if name not in taken)
    old = document["cases"]
    document["cases"] = [*old, *(_as_case(example, next(names)) for example in examples)]
    try:
        whole = freeze_task(document, "The revised task")
    except Refusal as refusal:
        refusal.message = re.sub(
            r"\$\.cases\[(\d+)\]", lambda at: f"$.examples[{int(at[1]) - len(old)}]", refusal.message
        )
        raise
    seen = {_given(case): case for case in task.cases}
    fresh = []
    for case, written in zip(whole.cases[len(old) :], document["cases"][len(old) :], strict=True):
        earlier = seen.setdefault(_given(case), case)
        if earlier is case:
            fresh.append(written)
        elif demand(earlier) != demand(case):
            advice = "To change what a frozen case expects, a person must edit the routine's task file and push it."
            raise Refusal("cases_changed", f"{case.name!r} contradicts the case {earlier.name!r}. {advice}")
    return whole if len(fresh) == len(examples) else freeze_task(document | {"cases": [*old, *fresh]})


def with_one_withheld(old: Task, new: Task) -> Task:
    """The new task with its last added case withheld, unless it adds none or already withholds one of them.

    Raises Refusal if the added cases cannot give one to show and one to withhold.
    """
    added = new.cases[len(old.cases) :]
    if added and (len(added) < 2 or all(case.withheld for case in added)):
        advice = "Give another example, with a different input."
        raise Refusal(
            "too_few_examples", f"A revision needs a new example to teach the author, and one to withhold. {advice}"
        )
    if not added or any(case.withheld for case in added):
        return new
    document = new.document()
    document["cases"][-1]["withheld"] = True
    return freeze_task(document)


def _as_case(example: Any, name: str) -> Any:
    if not isinstance(example, Mapping):
        raise Refusal("invalid_task", """An example is an object, such as {"input": 1, "output": 2}. Correct it.""")
    case = {"name": name, **example}
    if "output" in case and "expected" not in case:
        case["expected"] = {"output": case.pop("output")}
    return case


def _given(case: Case) -> bytes:
    """What a case gives the routine, without what it expects."""
    return encode([case.input, case.calls, case.now, case.seed])
