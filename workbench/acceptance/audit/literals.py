"""Literals in the source that were copied from the cases, as in a routine that only knows its answers."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from msgspec import UNSET, Struct
from tree_sitter import Node

from workbench.acceptance.audit.lookup_tables import table_entries, written_inputs
from workbench.acceptance.audit.syntax import COMPARISONS, Syntax, text_of
from workbench.routines.task import Task


class CopiedLiteral(Struct):
    file: str
    line: int
    literal: str
    case: str
    in_input: bool
    use: Literal["lookup", "threshold", "value", "table"]  # an entry of a table holds the case's input and its output


def leaves(value: Any) -> Iterator[str | float]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif value is not UNSET and type(value) in (str, int, float):
        yield value


def copied_literals(task: Task, syntax: Syntax) -> list[CopiedLiteral]:
    """Those that stand in just one case's input or output and that the contract does not name, and tables of cases."""
    holders: dict[str | float, set[str]] = {}
    for case in task.cases:
        for leaf in leaves([case.input, case.expected.output]):
            holders.setdefault(leaf, set()).add(case.name)
    stated = set(leaves([task.contract.input_schema, task.contract.output_schema]))
    found, inputs = {}, set(leaves([case.input for case in task.cases]))
    for node in syntax.own_nodes():
        with suppress(ValueError, SyntaxError):
            bare_key = node.type == "property_identifier" and _use(node) == "lookup" and text_of(node) in inputs
            value = ast.literal_eval(text_of(node)) if node.type in ("string", "number") else bare_key and text_of(node)
            telling = len(value) > 2 if isinstance(value, str) else abs(value) > 2
            if telling and value not in stated and len(holders.get(value, ())) == 1:
                file, line, _ = syntax.locate(node)
                found[file, line, value] = CopiedLiteral(
                    file, line, text_of(node)[:80], min(holders[value]), value in inputs, _use(node)
                )
    for node, name in written_inputs(task, syntax):
        file, line, _ = syntax.locate(node)
        found[file, line, text_of(node)] = CopiedLiteral(file, line, text_of(node)[:80], name, True, _use(node))
    entries = []
    for node, name in table_entries(task, syntax):
        file, line, _ = syntax.locate(node)
        entries.append(CopiedLiteral(file, line, " ".join(text_of(node).split())[:80], name, True, "table"))
    return [*found.values(), *entries]


def _use(node: Node) -> Literal["lookup", "threshold", "value"]:
    field = (node.parent or node).child_by_field_name
    operator, is_label = text_of(field("operator")), node.parent and node.parent.type == "switch_case"
    if operator in ("===", "==") or node == field("key") or is_label:
        return "lookup"
    return "threshold" if operator in COMPARISONS else "value"


def looks_hard_coded(copied: list[CopiedLiteral], few_answers: bool) -> bool:
    """It pairs several cases' inputs with their outputs, or has only their answers and grades on no scale."""
    if any(one.use == "table" for one in copied):
        return True
    looked_up = {one.case for one in copied if one.in_input and one.use == "lookup"}
    answered = {one.case for one in copied if not one.in_input}
    classifies = any(one.use == "threshold" for one in copied)
    return len(looked_up & answered) > 1 or (few_answers and len({one.case for one in copied}) > 1 and not classifies)
