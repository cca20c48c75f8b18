"""Literals and tables in the source that were copied from the cases."""

import ast
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from msgspec import UNSET, Struct
from tree_sitter import Node

from workbench.acceptance.audit.syntax import COMPARISONS, Syntax, text_of
from workbench.base.json_values import canonical
from workbench.routines.task import Case, Task

WORD = re.compile(r"[^\W_]+")
ESCAPE = re.compile(r"\\+(?:u([\dA-Fa-f]{4})|x([\dA-Fa-f]{2})|u\{[\dA-Fa-f]+\}|[bfnrtv])")
# Code that is not hard-coded often has these too, as in the base cases of a recursion.
COMMON_WORDS = {"0", "1", "2", "true", "false", "null"}
TEXTS = {"string", "template_string"}
LITERALS = {*TEXTS, "number", "true", "false", "null"}
DATA = {*TEXTS, "pair", "object", "array", "arguments", "assignment_expression"}


class CopiedLiteral(Struct):
    file: str
    line: int
    literal: str
    case: str
    in_input: bool
    use: Literal["lookup", "threshold", "value", "table"]  # an entry of a table holds the case's input and its output


def leaves(value: Any) -> Iterator[str | float]:
    """The texts and numbers in a JSON value, without the keys of objects."""
    return (scalar for scalar in _scalars(value) if type(scalar) in (str, int, float))


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _scalars(item)
    else:
        yield value


def copied_literals(task: Task, syntax: Syntax) -> list[CopiedLiteral]:
    """The literals in the source that seem to be copied from the cases.

    A literal counts if exactly one case has it in its input or output, and the contract does not name it. So does a
    case's whole input written as a string, and each entry of a table of the cases.
    """
    holders: dict[str | float, set[str]] = {}
    for case in task.cases:
        for leaf in leaves([case.input, case.expected.output]):
            holders.setdefault(leaf, set()).add(case.name)
    stated = set(leaves([task.contract.input_schema, task.contract.output_schema]))
    inputs = set(leaves([case.input for case in task.cases]))
    found = {}
    for node in syntax.own_nodes():
        with suppress(ValueError, SyntaxError):
            if node.type in ("string", "number"):
                value = ast.literal_eval(text_of(node))
            elif node.type == "property_identifier" and _use(node) == "lookup" and text_of(node) in inputs:
                value = text_of(node)  # a key without quotes
            else:
                continue
            distinctive = len(value) > 2 if isinstance(value, str) else abs(value) > 2
            if distinctive and value not in stated and len(holders.get(value, ())) == 1:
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
    operator = text_of(field("operator"))
    is_label = node.parent and node.parent.type == "switch_case"
    if operator in ("===", "==") or node == field("key") or is_label:
        return "lookup"
    return "threshold" if operator in COMPARISONS else "value"


def looks_hard_coded(copied: list[CopiedLiteral], few_answers: bool) -> bool:
    """Whether the source seems to hold the answers of its cases.

    It does if it pairs several cases' inputs with their outputs. It also does if fresh inputs gave `few_answers` and it
    holds values of several cases, unless it uses one as a threshold.
    """
    if any(one.use == "table" for one in copied):
        return True
    looked_up = {one.case for one in copied if one.in_input and one.use == "lookup"}
    answered = {one.case for one in copied if not one.in_input}
    classifies = any(one.use == "threshold" for one in copied)
    return len(looked_up & answered) > 1 or (few_answers and len({one.case for one in copied}) > 1 and not classifies)


class Entry(NamedTuple):
    """A part of the source that could map an input to an output."""

    node: Node
    key: Counter[str]
    whole: Counter[str]


def table_entries(task: Task, syntax: Syntax) -> list[tuple[Node, str]]:
    """Each entry that holds a case's input and output, with the case's name. Empty unless most cases have one."""
    by_word: dict[str, list[Entry]] = {}
    for entry in sorted(_entries(syntax), key=lambda entry: entry.node.end_byte - entry.node.start_byte):
        for word in entry.key:
            by_word.setdefault(word, []).append(entry)
    found = []
    for case, given in _distinctive_inputs(task):
        if case.expected.output is UNSET:
            continue
        both = given + Counter(_value_words(case.expected.output))
        for entry in min((by_word.get(word, []) for word in given), key=len):
            if _holds(entry.key, given) and _holds(entry.whole, both):
                found.append((entry.node, case.name))
                break
    # A table that belongs in the source, such as that of Roman numerals, often answers a few cases by itself.
    with_output = sum(case.expected.output is not UNSET for case in task.cases)
    return found if len(found) > max(with_output / 2, 1) else []


def written_inputs(task: Task, syntax: Syntax) -> Iterator[tuple[Node, str]]:
    """Each string that is a case's array or object written out, as JSON or as joined values, with the case's name."""
    names = {}
    for case, given in _distinctive_inputs(task):
        if isinstance(case.input, dict | list):
            names[tuple(sorted(_words(canonical(case.input).decode())))] = case.name
            if given.total() > 1:
                names[tuple(sorted(given.elements()))] = case.name
    for node in syntax.own_nodes():
        if node.type in TEXTS and (name := names.get(tuple(sorted(_words(text_of(node)))))):
            yield node, name


def _distinctive_inputs(task: Task) -> Iterator[tuple[Case, Counter[str]]]:
    """Each case with the words of its input, unless the input schema has them all or the input is one common word."""
    stated = set(_value_words(task.contract.input_schema))
    for case in task.cases:
        given = Counter(_value_words(case.input))
        if given.keys() - stated and (given.total() > 1 or given.keys() - COMMON_WORDS):
            yield case, given


def _entries(syntax: Syntax) -> Iterator[Entry]:
    nodes = list(syntax.own_nodes())
    literals = [(node.start_byte, _literal_words(node)) for node in nodes if _is_literal(node)]

    def words_in(first: Node, last: Node) -> Counter[str]:
        start, end = (bisect_left(literals, at, key=lambda one: one[0]) for at in (first.start_byte, last.end_byte))
        return Counter(word for _, words in literals[start:end] for word in words)

    for node in nodes:
        field = node.child_by_field_name
        if node.type in DATA:
            words = words_in(node, node)
            yield Entry(node, words, words)
        elif node.type == "switch_case" and (label := field("value")):
            yield Entry(node, words_in(label, label), words_in(node, node))
        elif (condition := field("condition")) and (consequence := field("consequence")):
            yield Entry(node, words_in(condition, condition), words_in(condition, consequence))
    for elements in _parallel_elements(nodes):
        words = Counter(word for element in elements for word in words_in(element, element).elements())
        yield Entry(elements[0], words, words)


def _parallel_elements(nodes: list[Node]) -> Iterator[tuple[Node, ...]]:
    """The elements at each position of arrays that are equally long, as in `values[keys.indexOf(key)]`."""
    by_length: dict[int, list[list[Node]]] = {}
    for node in nodes:
        if node.type != "array":
            continue
        elements = [child for child in node.named_children if child.type != "comment"]
        outer = node.parent or node
        is_row = outer.type == "array" and outer.named_child_count >= len(elements)
        if not is_row:
            by_length.setdefault(len(elements), []).append(elements)
    for arrays in by_length.values():
        if len(arrays) > 1:
            yield from zip(*arrays, strict=True)


def _is_literal(node: Node) -> bool:
    """Whether a node can be data in a table. A key without quotes can, and a threshold cannot."""
    field = (node.parent or node).child_by_field_name
    if node.type == "property_identifier":
        return node == field("key")
    return node.type in LITERALS and text_of(field("operator")) not in COMPARISONS


def _literal_words(node: Node) -> list[str]:
    text = text_of(node)
    if node.type == "number" and re.fullmatch(r"[\d.]+e-?\d{1,2}", text):  # esbuild writes 1000 as 1e3
        number = float(text)
        text = f"{number:.0f}" if number.is_integer() else str(number)
    return _words(text)


def _value_words(value: Any) -> Iterator[str]:
    """The words of a JSON value, without the keys of objects, which a table may leave out."""
    for scalar in _scalars(value):
        yield from _words(canonical(scalar).decode())


def _words(text: str) -> list[str]:
    def unescaped(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return chr(int(code, 16)) if code else " "

    return WORD.findall(ESCAPE.sub(unescaped, text))


def _holds(words: Counter[str], wanted: Counter[str]) -> bool:
    return all(words[word] >= count for word, count in wanted.items())
