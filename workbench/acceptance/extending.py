"""A new task from an old one: every old case stays, and examples or schemas are added."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from workbench.acceptance.weakening import demand
from workbench.errors import Refusal
from workbench.routines.freezing import freeze_task
from workbench.routines.task import Case, Task
from workbench.values import encode


def extended(task: Task, examples: Sequence[Any], contract: Mapping[str, Any]) -> Task:
    """An example is a case. It may leave out its name, and give `output` in place of `expected`.

    One that the task already has is skipped. Raises Refusal, naming any old case that no longer fits.
    """
    document = task.document()
    document["contract"] |= contract
    if document["contract"]["name"] != task.name:
        raise Refusal("invalid_task", "A revision cannot rename a routine. Push it under the new name instead.")
    taken = {case.name for case in task.cases}
    names = (name for number in range(1, len(taken) + len(examples) + 1) if (name := f"example {number}") not in taken)
    old = document["cases"]
    document["cases"] = [*old, *(_as_case(example, next(names)) for example in examples)]
    try:
        whole = freeze_task(document, "The revised task")
    except Refusal as refusal:
        refusal.message = re.sub(
            r"\$\.cases\[(\d+)\]", lambda at: f"$.examples[{int(at[1]) - len(old)}]", refusal.message
        )
        raise
    seen, fresh = {_stimulus(case): case for case in task.cases}, []
    for case, written in zip(whole.cases[len(old) :], document["cases"][len(old) :], strict=True):
        if (earlier := seen.setdefault(_stimulus(case), case)) is case:
            fresh.append(written)
        elif demand(earlier) != demand(case):
            advice = "To change what a frozen case expects, a person must edit the routine's task file and push it."
            raise Refusal("cases_changed", f"{case.name!r} contradicts the case {earlier.name!r}. {advice}")
    return whole if len(fresh) == len(examples) else freeze_task(document | {"cases": [*old, *fresh]})


def with_one_withheld(old: Task, new: Task) -> Task:
    """Unless the examples say which, the last is withheld. A change without examples has nothing to withhold."""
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


def _stimulus(case: Case) -> bytes:
    return encode([case.input, case.calls, case.now, case.seed])
