"""Restoring two rules of a module that esbuild loses when it bundles.

esbuild writes each top-level `const`, `let` and `class` as `var`. One that is read too early is then undefined, but in
Node it throws. esbuild also gives a module a `require`, and Node does not.

Each edit keeps the text's length, so the source map stays valid. We edit only where a routine could notice, because a
change in the JavaScript changes the version's ID.
"""

import re
from collections.abc import Iterable, Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from workbench.routines.compiler.source_map import SourceMap
from workbench.routines.version import Code

NAMES = {"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"}
FUNCTIONS = {"arrow_function", "function_expression", "generator_function"}
FUNCTION_DECLARATIONS = {"function_declaration", "generator_function_declaration"}
# Evaluating one of these calls none of the routine's functions, unless a part of it does.
INERT = {
    *NAMES,
    *FUNCTIONS,
    *("object", "pair", "property_identifier", "private_property_identifier", "array", "comment"),
    *("class", "class_heritage", "class_body", "method_definition", "field_definition"),
    *("string", "string_fragment", "escape_sequence", "template_string", "number", "true", "false", "null"),
}
BLOCK_SCOPED = re.compile(r"(export\s+)?(default\s+)?(abstract\s+)?(const(?!\s+enum\b)|let|class)\b")


def parse(javascript: bytes) -> Node:
    return Parser(Language(tree_sitter_javascript.language())).parse(javascript).root_node


def as_in_node(code: Code) -> str:
    """The version's JavaScript, with both rules restored."""
    text = bytearray(code.javascript.encode())
    statements = list(_own_statements(parse(bytes(text)), code))
    source_map = SourceMap(code)
    for declaration in _maybe_read_early(statements):
        if BLOCK_SCOPED.match(source_map.source_at(*declaration.start_point)):
            text[declaration.start_byte : declaration.start_byte + 3] = b"let"
    for statement in statements:
        if b"typeof __require" in _text(statement) and b" = __commonJS({" not in _text(statement):
            for node in _descendants(statement):
                if node.type == "unary_expression" and _text(node) == b"typeof __require":
                    text[node.start_byte : node.end_byte] = b"typeof undefined"
    return text.decode()


def _own_statements(program: Node, code: Code) -> Iterator[Node]:
    """The top-level statements of the routine's own files. esbuild puts a file's name in a comment before them."""
    is_own = False
    for node in program.named_children:
        if node.type == "comment" and _text(node).startswith(b"// "):
            name = _text(node)[3:].decode()
            is_own = name in code.sources and not name.endswith(".json")
        elif is_own and node.type not in ("comment", "return_statement"):  # the return is ours, and calls nothing
            yield node


def _maybe_read_early(statements: list[Node]) -> set[Node]:
    """The `var` statements whose names could be read while the module loads, before they have run."""
    definitions: dict[bytes, list[Node]] = {}  # what could run once a name is used
    waiting: dict[bytes, Node] = {}  # the declaration of each name that has no value yet
    steps: list[tuple[Node | None, list[bytes]]] = []  # what is evaluated, and the names that then have a value
    for statement in statements:
        if statement.type in FUNCTION_DECLARATIONS:
            definitions[_text(statement.child_by_field_name("name"))] = [statement]
        elif statement.type == "variable_declaration":
            for declarator in statement.named_children:
                target, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
                names = list(_bound_names(target)) if target else []
                waiting |= dict.fromkeys(names, statement)
                definitions |= {name: [declarator] for name in names}
                steps.append((value if target and target.type == "identifier" else declarator, names))
        elif namespace := re.match(rb"__export\((\S+),", _text(statement)):  # it fills the object of `import * as`
            definitions.setdefault(namespace[1], []).append(statement)
        else:
            steps.append((statement, []))
    early: set[Node] = set()
    for evaluated, names in steps:
        if evaluated:
            early.update(waiting[name] for name in _names_read(evaluated, definitions) if name in waiting)
        for name in names:
            waiting.pop(name, None)
    return early


def _names_read(node: Node, definitions: dict[bytes, list[Node]]) -> set[bytes]:
    """The names that evaluating `node` could read.

    If it can call anything, those are all the names in it and in their definitions. A definition is followed once, and
    then removed from `definitions`. That is enough, because later steps have fewer names without a value.
    """
    at_once = list(_evaluated_at_once(node))
    if all(part.type in INERT for part in at_once):
        return _names_among(at_once)
    read: set[bytes] = set()
    unread = [node]
    while unread:
        for name in _names_among(_descendants(unread.pop())):
            read.add(name)
            unread += definitions.pop(name, [])
    return read


def _evaluated_at_once(node: Node) -> Iterator[Node]:
    """The parts of `node` that are evaluated with it: all but functions' bodies and instance fields' values."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        is_static = node.type == "field_definition" and node.children[0].type == "static"
        if node.type in ("method_definition", "field_definition") and not is_static:
            stack += filter(None, [node.child_by_field_name("name"), node.child_by_field_name("property")])
        elif node.type not in FUNCTIONS:
            stack += node.named_children


def _bound_names(pattern: Node) -> Iterator[bytes]:
    """The names that a declaration's left side defines, without those in its keys and default values."""
    if pattern.type in NAMES:
        yield _text(pattern)
    elif inner := pattern.child_by_field_name("left") or pattern.child_by_field_name("value"):
        yield from _bound_names(inner)
    else:
        for child in pattern.named_children:
            yield from _bound_names(child)


def _names_among(nodes: Iterable[Node]) -> set[bytes]:
    """The names that the nodes read. A name that is being defined is not read."""
    return {_text(node) for node in nodes if node.type in NAMES and not _is_defined_by(node)}


def _is_defined_by(name: Node) -> bool:
    if name.type == "shorthand_property_identifier_pattern":
        return True
    parent = name.parent or name
    if parent.type in ("array_pattern", "rest_pattern", "pair_pattern"):
        return True
    return parent.type == "assignment_pattern" and name == parent.child_by_field_name("left")


def _descendants(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += node.named_children


def _text(node: Node | None) -> bytes:
    return (node.text or b"") if node else b""
