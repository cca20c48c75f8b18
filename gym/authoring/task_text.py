"""Swapping recorded cases in a task file: one call a line, with aliases for repeats, and all else left as it is."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from gym.authoring.cases import Case
from workbench.base.documents import parse_document
from workbench.base.json_values import canonical
from workbench.base.yaml_writer import append_items
from workbench.errors import Refusal
from workbench.routines.task_checks import MAX_TASK_MB

_SPOT = "recorded cases go here"


def with_cases(text: str, file: Path, document: dict[str, Any], old: list[Case], new: list[Case]) -> str:
    """`document` is what the text must then say. Raises Refusal where that would take a change to another case."""
    if file.suffix.lower() == ".json":
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    text += "" if text.endswith("\n") else "\n"
    for case in old:
        name = re.escape(case["name"][-19:])
        text = re.sub(rf"(?m)^( *)- name: .*{name}.*\n(?:\1 .*\n)*", "", text, count=1)
    for written in _compactly, _plainly:
        with suppress(Refusal, yaml.YAMLError):
            edited = written(text, new) if new else text
            if canonical(parse_document(edited, file, "invalid_task", MAX_TASK_MB)) == canonical(document):
                return edited
    cause = f"The recorded cases in {file} cannot be replaced without changing another, which may use their anchors."
    raise Refusal(
        "would_overwrite", f"{cause} Delete the old ones yourself, or move the other into misbehaviours.yaml."
    )


def _plainly(text: str, cases: list[Case]) -> str:
    return append_items(text, "cases", cases)


def _compactly(text: str, cases: list[Case]) -> str:
    lines = list(_lines(cases, text))
    spot = re.compile(rf"(?m)^( *)- \{{name: {_SPOT}\}}\n")
    return spot.sub(lambda found: "".join(f"{found[1]}{line}\n" for line in lines), _plainly(text, [{"name": _SPOT}]))


def _lines(cases: list[Case], others: str) -> Iterator[str]:
    listed = [(case["calls"], case["expected"]["output"]["checks"]) for case in cases]
    uses = Counter(canonical(item) for pair in listed for items in pair for item in items)
    taken = set(re.findall(r"&(\w+)", others))
    free, anchors = (f"c{n}" for n in count(1) if f"c{n}" not in taken), dict[bytes, str]()

    def block(key: str, items: list[Any], indent: str) -> Iterator[str]:
        spelt = []
        for item in items:
            if (content := canonical(item)) in anchors:
                spelt.append(f"*{anchors[content]}")
            else:
                anchor = f"&{anchors.setdefault(content, next(free))} " if uses[content] > 1 else ""
                spelt.append(anchor + _flow(item))
        if sum(one.startswith("*") for one in spelt) * 2 < len(spelt):
            yield f"{indent}{key}:"
            yield from (f"{indent}  - {one}" for one in spelt)
            return
        # Mostly repeats: they run on, so that what differs stands out on a line of its own.
        line = f"{indent}{key}: ["
        for one in spelt:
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
