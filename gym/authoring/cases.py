"""Making recorded cases, and writing them as YAML.

A recorded case's name ends with a hash of its content. So an edit can be detected in any store and in any copy.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import Struct

from gym.episodes.verdict import judge
from sandboxes.pool import Pool
from workbench.base.documents import parse_document, read_document
from workbench.base.instants import instant_ms
from workbench.base.json_values import canonical, decode, digest, same
from workbench.base.yaml_writer import append_items
from workbench.errors import CapabilityError, Denied, Refusal
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine
from workbench.routines.task_checks import MAX_TASK_MB

REAL = "the real town"
MISBEHAVIOURS = "misbehaviours.yaml"
_RECORDED_NAME = re.compile(r"(.*) \(recorded [0-9a-f]{8}\)", re.DOTALL)
Case = dict[str, Any]
_PLACEHOLDER = "recorded cases go here"


class Misbehaviour(Struct, forbid_unknown_fields=True):
    """One wrong answer of the town, and the checks that must catch it."""

    name: str
    call: str
    fails: list[str]
    nth: int = 1
    result: Any = msgspec.UNSET  # in place of the real one
    set: dict[str, Any] = {}  # or the keys to change in it, or in its first item


def _name_with_hash(name: str, case: Case) -> str:
    return f"{name} (recorded {digest(canonical(case | {'name': name}))[:8]})"


def is_unedited(case: Case) -> bool:
    found = _RECORDED_NAME.fullmatch(case["name"])
    return found is not None and case["name"] == _name_with_hash(found[1], case)


def case_of(name: str, trace: bytes, origin: str = "recorded") -> Case:
    """Make a case from a run's trace."""
    run = decode(trace)
    case = {"name": name, "origin": origin, "input": {}, "now": run["now"], "seed": run["seed"], "calls": run["calls"]}
    case["expected"] = {"output": run["outcome"]["output"]}
    return case | {"name": _name_with_hash(name, case)}


def misbehaviours(folder: Path) -> list[Misbehaviour]:
    file = folder / MISBEHAVIOURS
    if not file.exists():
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
        target = changed.get("result")
        if isinstance(target, list) and target:
            target = target[0]
        if not isinstance(target, dict):
            raise _refusal(wrong, "that call's answer has no keys to set")
        target |= wrong.set
    waiting = iter(calls)

    def answer(name: str, given: Any) -> Any:
        call = next(waiting, None)
        if not call or call["name"] != name or not same(call["input"], given):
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


def with_cases(text: str, file: Path, document: dict[str, Any], old: list[Case], new: list[Case]) -> str:
    """Return the task's `text` with the `old` recorded cases replaced by the `new` ones.

    The result must parse to `document`. Raises Refusal if that is not possible without changing another case.
    """
    if file.suffix.lower() == ".json":
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    if not text.endswith("\n"):
        text += "\n"
    for case in old:
        name = re.escape(case["name"][-19:])  # "(recorded HASH)"
        text = re.sub(rf"(?m)^( *)- name: .*{name}.*\n(?:\1 .*\n)*", "", text, count=1)
    for append in _append_compact, _append_plain:
        with suppress(Refusal, yaml.YAMLError):
            edited = append(text, new) if new else text
            if canonical(parse_document(edited, file, "invalid_task", MAX_TASK_MB)) == canonical(document):
                return edited
    cause = f"The recorded cases in {file} cannot be replaced without changing another, which may use their anchors."
    raise Refusal(
        "would_overwrite", f"{cause} Delete the old ones yourself, or move the other into misbehaviours.yaml."
    )


def _append_plain(text: str, cases: list[Case]) -> str:
    return append_items(text, "cases", cases)


def _append_compact(text: str, cases: list[Case]) -> str:
    lines = list(_lines(cases, text))
    placeholder = re.compile(rf"(?m)^( *)- \{{name: {_PLACEHOLDER}\}}\n")
    return placeholder.sub(
        lambda found: "".join(f"{found[1]}{line}\n" for line in lines), _append_plain(text, [{"name": _PLACEHOLDER}])
    )


def _lines(cases: list[Case], others: str) -> Iterator[str]:
    """Write cases as YAML lines, with an anchor for each repeated call or check. It avoids the anchors in `others`."""
    listed = [(case["calls"], case["expected"]["output"]["checks"]) for case in cases]
    uses = Counter(canonical(item) for pair in listed for items in pair for item in items)
    taken = set(re.findall(r"&(\w+)", others))
    free = (f"c{n}" for n in count(1) if f"c{n}" not in taken)
    anchors: dict[bytes, str] = {}

    def block(key: str, items: list[Any], indent: str) -> Iterator[str]:
        texts = []
        for item in items:
            content = canonical(item)
            if content in anchors:
                texts.append(f"*{anchors[content]}")
            elif uses[content] > 1:
                anchors[content] = next(free)
                texts.append(f"&{anchors[content]} {_flow(item)}")
            else:
                texts.append(_flow(item))
        if sum(one.startswith("*") for one in texts) * 2 < len(texts):
            yield f"{indent}{key}:"
            yield from (f"{indent}  - {one}" for one in texts)
            return
        # Most items are repeats. They share lines, and each new item gets a line of its own, where it is easy to see.
        line = f"{indent}{key}: ["
        for one in texts:
            if len(line) + len(one) > 116 or "{" in line + one:
                yield line.rstrip()
                line = f"{indent}  "
            line += f"{one}, "
        yield line.removesuffix(", ") + "]"

    for case, (calls, checks) in zip(cases, listed, strict=True):
        yield f"- name: {json.dumps(case['name'], ensure_ascii=False)}"
        yield from (f"  {key}: {json.dumps(case[key])}" for key in ("origin", "input", "now", "seed"))
        yield from block("calls", calls, "  ")
        yield from ("  expected:", "    output:")
        yield from block("checks", checks, "      ")


def _flow(value: Any) -> str:
    return yaml.safe_dump(value, default_flow_style=True, width=10**9, sort_keys=False, allow_unicode=True).strip()
