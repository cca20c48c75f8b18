"""A version's JavaScript as a tree, with the parts that came from the routine's own files."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from workbench.routines.compiler.source_map import SourceMap
from workbench.routines.compiler.top_level import parse
from workbench.routines.version import Code

ENDINGS = {"notApplicable": 0, "needsAgent": 0, "fail": 1}  # the host's endings, and the position of each one's message
LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement"}
COMPARISONS = {"<", "<=", ">", ">="}


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


class Syntax:
    def __init__(self, code: Code) -> None:
        self.text = code.javascript.encode()
        self._code = code
        self._map = SourceMap(code)
        self._root = parse(self.text)

    def own_nodes(self, skip_prose: bool = True) -> Iterator[Node]:
        """The nodes that came from the routine's own files, in source order.

        Prose is the text that no case has to check: logs, and the messages of endings and errors.
        """
        stack = [self._root]
        while stack:
            node = stack.pop()
            first, last = node.start_point[0], node.end_point[0]
            if node.type == "comment" or not self._map.has_own(first, last) or (skip_prose and _is_prose(node)):
                continue
            if self._map.has_own(first, first) and node.parent:
                yield node
            stack += reversed(node.named_children)

    def locate(self, node: Node) -> tuple[str, int, str]:
        """The TypeScript file, line number and line."""
        file, line, _ = self._map.origin(node.start_point[0], node.start_point[1]) or ("", 0, 0)
        return file, line, self._code.sources[file].split("\n")[line - 1].strip()[:200]

    def edited(self, edits: Iterable[Edit]) -> str:
        """The JavaScript with the edits applied. An edit that lies inside another is ignored."""
        parts, done = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            if start >= done:
                parts += [self.text[done:start], text]
                done = end
        return b"".join([*parts, self.text[done:]]).decode()


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def method_of(call: Node) -> str:
    function = call.child_by_field_name("function")
    return text_of(function.child_by_field_name("property")) if function else ""


def _is_prose(node: Node) -> bool:
    if node.type in ("expression_statement", "call_expression") and (node.text or b"").startswith(b"console."):
        return True
    if node.type == "expression_statement" and text_of(node).startswith("__name("):  # esbuild restores a name
        return True
    arguments = node.parent
    if not arguments or arguments.type != "arguments" or not arguments.parent:
        return False
    call = arguments.parent
    if text_of(call.child_by_field_name("function")) == "__name":
        return node.type == "string"
    if call.type == "new_expression":
        return text_of(call.child_by_field_name("constructor")).endswith("Error")
    return ENDINGS.get(method_of(call)) == arguments.named_children.index(node)
