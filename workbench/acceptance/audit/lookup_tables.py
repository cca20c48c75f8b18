"""Tables in the source that hold the cases' inputs with their outputs.

Values are compared as words. So it does not matter whether a key is JSON text, joined values or a nested literal.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import UNSET
from tree_sitter import Node

from workbench.acceptance.audit.syntax import COMPARISONS, Syntax, text_of
from workbench.routines.task import Case, Task
from workbench.values import canonical

WORD = re.compile(r"[^\W_]+")
ESCAPE = re.compile(r"\\+(?:u([\dA-Fa-f]{4})|x([\dA-Fa-f]{2})|u\{[\dA-Fa-f]+\}|[bfnrtv])")
# Honest code names these all the time, as in the base cases of a recursion.
COMMON_WORDS = {"0", "1", "2", "true", "false", "null"}
TEXTS = {"string", "template_string"}
LITERALS = {*TEXTS, "number", "true", "false", "null"}
DATA = {*TEXTS, "pair", "object", "array", "arguments", "assignment_expression"}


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
    # An honest table, such as that of Roman numerals, often answers a few cases by itself.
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
    """The cases whose input says more than the contract and any honest source do, each with its input's words."""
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


def _is_literal(node: Node) -> bool:
    """A bare key is one. A threshold is not, since grading on a scale looks nothing up."""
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
    """Without the keys of objects, which a table may leave out."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _value_words(item)
    else:
        yield from _words(canonical(value).decode())


def _words(text: str) -> list[str]:
    def unescaped(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return chr(int(code, 16)) if code else " "

    return WORD.findall(ESCAPE.sub(unescaped, text))


def _holds(words: Counter[str], wanted: Counter[str]) -> bool:
    return all(words[word] >= count for word, count in wanted.items())
