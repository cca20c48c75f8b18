"""Small changes to a routine, each of which its cases ought to notice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from workbench.acceptance.audit.syntax import Edit, Syntax, method_of, text_of

OPERATORS = {
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
    "===": ["!=="],
    "!==": ["==="],
    "==": ["!="],
    "!=": ["=="],
    "+": ["-"],
    "-": ["+"],
    "*": ["/"],
    "/": ["*"],
    "%": ["*"],
    "&&": ["||"],
    "||": ["&&"],
    "+=": ["-="],
    "-=": ["+="],
    "++": ["--"],
    "--": ["++"],
}
# Methods that give back the kind of thing that they were called on, so the code still runs without them.
DROPPABLE = {
    *("trim", "trimStart", "trimEnd", "toLowerCase", "toUpperCase", "normalize", "replace", "replaceAll", "padStart"),
    *("padEnd", "slice", "substring", "filter", "sort", "toSorted", "reverse", "toReversed", "flat", "catch"),
}
OPPOSITES = {"min": "max", "floor": "ceil", "some": "every", "startsWith": "endsWith"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
# In a pattern: an escape or a class, which is passed over; or an anchor or a repetition, which is dropped.
PATTERN_PARTS = re.compile(r"\\.|\[(?:\\.|[^\]])*\]|([$^+])")
JUMPS = {"return_statement", "break_statement", "continue_statement", "throw_statement"}


class Mutant(NamedTuple):
    node: Node
    edit: Edit
    change: str


def mutants(syntax: Syntax) -> list[Mutant]:
    return [
        Mutant(
            part,
            Edit(part.start_byte, part.end_byte, text.encode()),
            change or f"{_brief(text_of(part))} → {_brief(text)}",
        )
        for node in syntax.own_nodes()
        for part, text, change in _changes(node)
    ]


def _changes(node: Node) -> Iterator[tuple[Node, str, str | None]]:
    """The part to replace, its replacement, and how to say so if not by showing both."""
    kind, text, field = node.type, text_of(node), node.child_by_field_name
    if operator := field("operator"):
        if kind != "unary_expression":
            yield from ((operator, other, None) for other in OPERATORS.get(text_of(operator), []))
        if text_of(operator) == "!":
            yield operator, "!!", f"the ! of {_brief(text)} is dropped"
        if text_of(operator) == "??":
            yield node, f"({text_of(field('left'))})", f"the fallback {_brief(text_of(field('right')))} is dropped"
    elif kind in ("if_statement", "ternary_expression") and (condition := field("condition")):
        for value in "true", "false":
            yield condition, f"({value})", f"{_brief(text_of(condition))} is always {value}"
    elif kind in ("true", "false"):
        yield node, "false" if kind == "true" else "true", None
    elif kind == "number" and _is_value(node):
        yield node, f"({text} + {'1n' if text.endswith('n') else '1'})", None  # a BigInt plus a number always throws
    elif kind == "string" and _is_value(node):
        yield node, '"changed"' if len(text) == 2 else '""', None
    elif kind == "template_string" and node.parent and node.parent.type != "call_expression":
        yield node, '""', None
    elif kind == "regex":
        pattern, flags = text_of(field("pattern")), text_of(field("flags"))
        for part in (part for part in PATTERN_PARTS.finditer(pattern) if part[1]):
            yield node, f"/{pattern[: part.start()] + pattern[part.end() :] or '(?:)'}/{flags}", None
        yield from ((node, f"/{pattern}/{flags.replace(flag, '')}", None) for flag in "gim" if flag in flags)
    elif kind == "call_expression" and (function := field("function")) and (method := method_of(node)):
        if method in DROPPABLE:
            yield node, text_of(function.child_by_field_name("object")), f"the call of .{method}() is dropped"
        if method in OPPOSITES and (name := function.child_by_field_name("property")):
            yield name, OPPOSITES[method], None
    elif kind == "expression_statement" or (
        kind in JUMPS
        and node.parent
        and node.parent.type == "statement_block"
        and node.parent.parent
        and node.parent.parent.type == "if_statement"
    ):
        yield node, ";", f"{_brief(text)} is dropped"


def _is_value(node: Node) -> bool:
    """Not a key, nor esbuild's own zero, as in `void 0` and `(0, package.name)()`."""
    parent = node.parent
    if (
        not parent
        or parent.type == "sequence_expression"
        or text_of(parent) == "void 0"
        or text_of(parent.parent).startswith("__toESM(")
    ):
        return False
    return node not in (parent.child_by_field_name("key"), parent.child_by_field_name("name"))


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return f"`{line[:60]}…`" if len(line) > 60 else f"`{line}`"
