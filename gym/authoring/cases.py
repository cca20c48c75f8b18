"""Recorded cases. The name of each ends in a seal of its content, so an edit shows in any store and any copy."""

import re
from copy import deepcopy
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from gym.episodes.judging import judge
from sandboxes.pool import Pool
from workbench.base.documents import read_document
from workbench.base.instants import instant_ms
from workbench.base.json_values import canonical, decode, digest, same
from workbench.errors import CapabilityError, Denied, Refusal
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine

REAL = "the real town"
MISBEHAVIOURS = "misbehaviours.yaml"
_SEAL = re.compile(r"(.*) \(recorded [0-9a-f]{8}\)", re.DOTALL)
Case = dict[str, Any]


class Misbehaviour(Struct, forbid_unknown_fields=True):
    """One wrong answer of the town, and the checks that must catch it."""

    name: str
    call: str
    fails: list[str]
    nth: int = 1
    result: Any = msgspec.UNSET  # in place of the real one
    set: dict[str, Any] = {}  # or the keys to change in it, or in its first item


def _sealed(name: str, case: Case) -> str:
    return f"{name} (recorded {digest(canonical(case | {'name': name}))[:8]})"


def is_unedited(case: Case) -> bool:
    found = _SEAL.fullmatch(case["name"])
    return found is not None and case["name"] == _sealed(found[1], case)


def case_of(name: str, trace: bytes, origin: str = "recorded") -> Case:
    run = decode(trace)
    case = {"name": name, "origin": origin, "input": {}, "now": run["now"], "seed": run["seed"], "calls": run["calls"]}
    case["expected"] = {"output": run["outcome"]["output"]}
    return case | {"name": _sealed(name, case)}


def misbehaviours(folder: Path) -> list[Misbehaviour]:
    if not (file := folder / MISBEHAVIOURS).exists():
        return []
    try:
        return msgspec.convert(read_document(file, "invalid_task", 4), list[Misbehaviour])
    except msgspec.ValidationError as error:
        raise Refusal(
            "invalid_task",
            f"{file}: {error}. Each entry has name, call and fails, and may have nth, and set or result.",
        ) from None


def misbehaving_case(pool: Pool, routine: Routine, real: Case, wrong: Misbehaviour) -> Case:
    """Replay the real case with one answer changed. Raises Refusal unless exactly the named checks fail."""
    calls = deepcopy(real["calls"])
    named = [call for call in calls if call["name"] == wrong.call]
    if not 1 <= wrong.nth <= len(named):
        raise _refusal(wrong, f"the episode calls {wrong.call} {len(named)} times, and `nth` is {wrong.nth}")
    changed = named[wrong.nth - 1]
    if wrong.result is not msgspec.UNSET:
        changed.pop("error", None)
        changed["result"] = wrong.result
    if wrong.set:
        result = changed.get("result")
        if not isinstance(target := result[0] if result and isinstance(result, list) else result, dict):
            raise _refusal(wrong, "that call's answer has no keys to set")
        target |= wrong.set
    waiting = iter(calls)

    def answer(name: str, given: Any) -> Any:
        if not (call := next(waiting, None)) or call["name"] != name or not same(call["input"], given):
            raise Denied("after the wrong answer, the episode makes a call that the real run did not")
        if "error" in call:
            raise CapabilityError(**call["error"])
        return call["result"]

    run = Invocation(pool, routine, {}, instant_ms(real["now"]), real["seed"])
    judgement = judge(run.drive(answer))
    if judgement.problem:
        raise _refusal(wrong, str(judgement.problem))
    failed = [check.name for check in judgement.checks if not check.passed]
    if not failed or set(failed) != set(wrong.fails):
        raise _refusal(wrong, f"it should fail {wrong.fails}, but fails {failed or 'no check'}")
    return case_of(wrong.name, run.trace() or b"", "interpretation")


def _refusal(wrong: Misbehaviour, problem: str) -> Refusal:
    return Refusal("not_passing", f"In {MISBEHAVIOURS}, {wrong.name!r}: {problem}. Correct it, or the episode.")
