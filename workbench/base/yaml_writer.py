"""Writing YAML that reads back the same under 1.2, and adding to a list without disturbing the rest of its file."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import yaml

from workbench.base.yaml_reader import NUMBER, WORDS


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        if not text.replace("\n", "").isprintable() or text in WORDS or NUMBER.fullmatch(text):
            style = '"'
        elif "\n" not in text:
            style = None
        elif text.endswith("\n\n") or not text.strip():  # as a block, it would take in the blank lines after it
            style = '"'
        else:
            style = "|"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def dump_yaml(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=116)


def append_items(text: str, key: str, items: Sequence[dict[str, Any]]) -> str:
    """Add `items` to the list under the top-level `key` of a valid document with \\n line ends."""
    # Positions come as lines and columns, and YAML has more kinds of line end than \n.
    starts = [0, *(found.end() for found in re.finditer("[\n\x85\u2028\u2029]", text)), len(text)]

    def at(mark: Any) -> int:
        return int(starts[mark.line] + mark.column)

    top, *pairs = _top_level(text)
    found = next((value for name, value in zip(pairs[::2], pairs[1::2], strict=True) if name[0].value == key), None)
    events = found or [event for part in pairs for event in part]
    # A block collection's own end lies after the comments that follow it, so its last leaf is used.
    leaves = [event for event in events if at(event.end_mark) > at(event.start_mark) or type(event) is yaml.ScalarEvent]
    start, end = at(events[0].start_mark), at(leaves[-1].end_mark)
    filled = len(events) > 2
    if top[0].flow_style or (found and filled and found[0].flow_style):
        one_line = yaml.dump(list(items), Dumper=_Dumper, sort_keys=False, default_flow_style=True, width=10**9).strip()
        if not found:
            return f"{text[:end]}, {key}: {one_line}{text[end:]}"
        if not filled:
            return f"{text[:start]} {one_line}{text[end:]}"
        end = at(leaves[-2].end_mark)  # the last item, before the closing bracket
        return f"{text[:end]}, {one_line[1:-1]}{text[end:]}"
    indent = top[0].start_mark.column
    if found and filled:
        before = text[: at(found[1].start_mark)]
        indent = len(re.findall(r"(?m)^( *)-(?=\s|\Z)", before)[-1])
    elif found:  # a block replaces `[]`, `null` or an empty value
        before = text[:start].rstrip(" ")
        text = before + text[end:]
        end = len(before)
        indent += 2
    if not text.endswith("\n"):
        text += "\n"
    end = text.index("\n", end - 1) + 1
    lines = dump_yaml(list(items) if found else {key: list(items)}).split("\n")[:-1]
    added = "".join(f"{' ' * indent}{line}\n" if line else "\n" for line in lines)
    return text[:end] + added + text[end:]


def _top_level(text: str) -> list[list[Any]]:
    """The top mapping's opening event, then the events of each of its keys and values."""
    parts: list[list[Any]] = []
    depth = 0
    for event in islice(yaml.parse(text, yaml.CBaseLoader), 2, None):
        closes = isinstance(event, yaml.CollectionEndEvent)
        if depth == 1 and closes:
            break
        if depth <= 1:
            parts.append([])
        parts[-1].append(event)
        if closes:
            depth -= 1
        elif isinstance(event, yaml.CollectionStartEvent):
            depth += 1
    return parts
