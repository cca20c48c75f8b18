"""Reading YAML by the core schema of 1.2: `NO`, `12:30` and dates stay text, and a key is the text as typed.

We build values from libyaml's events, because PyYAML's own loaders follow YAML 1.1, and recurse in C without a limit.
"""

import re
from typing import Any

import yaml

from workbench.base.json_values import MAX_DEPTH, parse_number

NULLS = dict.fromkeys(["", "~", "null", "Null", "NULL"])
WORDS = NULLS | dict.fromkeys(["true", "True", "TRUE"], True) | dict.fromkeys(["false", "False", "FALSE"], False)
NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<float>[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?)|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"
)
PASTED_SPACE = re.compile(r"(?:^ *-?|:)\xa0", re.MULTILINE)  # a no-break space, as in text from a web page
TOO_DEEP = f"this is nested more than {MAX_DEPTH} deep. Flatten it."
CORE = "tag:yaml.org,2002:"
TEXT_TAGS = {"!", f"{CORE}str"}
KNOWN_TAGS = {None, *TEXT_TAGS, *(CORE + name for name in ("int", "float", "bool", "null", "map", "seq"))}


class YamlError(Exception):
    def __init__(self, mark: Any, message: str, too_large: bool = False) -> None:
        super().__init__(message)
        self.line = mark.line + 1 if mark else 1
        self.too_large = too_large


def parse_yaml(text: str, max_size: int) -> Any:
    """Parse one document. `max_size` limits its size with its aliases written out. Raises YamlError."""
    try:
        return _Reader(text, max_size).document()
    except yaml.MarkedYAMLError as error:
        problem = " ".join(filter(None, [error.problem, error.context]))
        advice = "Indent with spaces, and quote text that holds : # { [ or starts with a symbol."
        if "double-quoted" in problem or "quoted scalar" in problem:
            advice = "Close the quote. Inside double quotes a backslash escapes: use single quotes for a Windows path."
        if pasted := PASTED_SPACE.search(text):
            line = text.count("\n", 0, pasted.end()) + 1
            advice += f" Line {line} has a no-break space where YAML needs a plain one."
        if "nesting depth" in problem:
            raise YamlError(error.problem_mark, TOO_DEEP, too_large=True) from None
        raise YamlError(error.problem_mark, f"{problem}. {advice}") from None
    except yaml.YAMLError:
        raise YamlError(
            None, "the file holds a control character. Save it as UTF-8, or escape the character."
        ) from None


class _Reader:
    def __init__(self, text: str, max_size: int) -> None:
        self.next: Any = yaml.CBaseLoader(text).get_event
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.room = max_size

    def document(self) -> Any:
        self.next()
        if type(self.next()) is yaml.StreamEndEvent:
            return None
        value = self.node(self.next(), 0)
        self.next()
        while type(event := self.next()) is not yaml.StreamEndEvent:
            if type(event) is not yaml.DocumentStartEvent or self.node(self.next(), 0) is not None:
                raise YamlError(event.start_mark, "a second document starts here. Keep one in a file.")
            self.next()
        return value

    def node(self, event: Any, depth: int) -> Any:
        kind = type(event)
        room_before = self.room
        if kind is yaml.AliasEvent:
            return self.alias(event)
        if event.tag not in KNOWN_TAGS:
            raise YamlError(event.start_mark, f"the tag {event.tag} has no JSON meaning. Remove it.")
        if kind is yaml.ScalarEvent:
            self.room -= len(event.value) + 1
            is_text = (event.style and not event.tag) or event.tag in TEXT_TAGS
            value = event.value if is_text else scalar(event)
        elif depth > MAX_DEPTH:
            raise YamlError(event.start_mark, TOO_DEEP, too_large=True)
        else:
            self.room -= 2
            value = self.mapping(depth + 1) if kind is yaml.MappingStartEvent else self.sequence(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, room_before - self.room
        return value

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise YamlError(event.start_mark, f"*{event.anchor} names no finished anchor. Quote it if it is text.")
        value, size = self.anchors[event.anchor]
        self.room -= size
        if self.room < 0:
            raise YamlError(event.start_mark, "with its aliases written out, the file is too large. Use fewer.", True)
        return value

    def sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := self.next()) is not yaml.SequenceEndEvent:
            items.append(self.node(event, depth))
        return items

    def mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while type(key := self.next()) is not yaml.MappingEndEvent:
            if type(key) is not yaml.ScalarEvent:
                raise YamlError(key.start_mark, "a key must be text. Quote it.")
            if key.value in own:
                raise YamlError(key.start_mark, f"the key {key.value!r} is given twice. Remove one.")
            self.room -= len(key.value)
            value = self.node(self.next(), depth)
            if key.value != "<<" or key.style:
                own[key.value] = value
                continue
            others = value if isinstance(value, list) else [value]
            for other in others:
                if not isinstance(other, dict):
                    raise YamlError(key.start_mark, "<< merges mappings only. Quote it if it is a key.")
                merged = other | merged
        return merged | own if merged else own


def scalar(event: Any) -> Any:
    """The value of a scalar without quotes: null, a boolean, a number, or else its text."""
    text: str = event.value
    if text in WORDS:
        return WORDS[text]
    if not (number := NUMBER.fullmatch(text)):
        return text
    if len(text) > 400:
        raise YamlError(event.start_mark, "this number is too long. Quote it if it is text.")
    if number["decimal"] or number["based"]:
        return int(text, 10 if number["decimal"] else 0)
    return parse_number(text if number["float"] else text.replace(".", ""))
