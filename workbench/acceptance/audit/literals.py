"""Literals in the source that were copied from the cases, as in a routine that only knows its answers."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import UNSET, Struct

from workbench.acceptance.audit.syntax import Syntax, text_of
from workbench.routines.task import Task


class CopiedLiteral(Struct):
    file: str
    line: int
    literal: str
    case: str
    in_input: bool


def leaves(value: Any) -> Iterator[str | float]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif value is not UNSET and type(value) in (str, int, float):
        yield value


def copied_literals(task: Task, syntax: Syntax) -> list[CopiedLiteral]:
    """Those that stand in just one case's input or output, and that the contract does not name."""
    holders: dict[str | float, set[str]] = {}
    for case in task.cases:
        for leaf in leaves([case.input, case.expected.output]):
            holders.setdefault(leaf, set()).add(case.name)
    stated = set(leaves([task.contract.input_schema, task.contract.output_schema]))
    found, inputs = {}, set(leaves([case.input for case in task.cases]))
    for node in syntax.own_nodes():
        with suppress(ValueError):
            value = json.loads(text_of(node)) if node.type in ("string", "number") else 0
            telling = len(value) > 2 if isinstance(value, str) else abs(value) > 2
            if telling and value not in stated and len(holders.get(value, ())) == 1:
                file, line, _ = syntax.locate(node)
                found[file, line, value] = CopiedLiteral(
                    file, line, text_of(node)[:80], min(holders[value]), value in inputs
                )
    return list(found.values())
