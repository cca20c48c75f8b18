"""Reading source maps, to find the TypeScript line behind a JavaScript stack."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from workbench.routines.version import Code

BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
DIGITS = {digit: value for value, digit in enumerate(BASE64)}
FRAME = re.compile(r"^ {4}at .*\broutine\.js:(\d{1,9}):(\d{1,9})\)?$", re.MULTILINE)
WRAPPER_LINES = 3  # what the sandbox puts before the JavaScript

Segment = tuple[int, int, int, int]  # a column of the JavaScript, and the file, line and column that it came from


class SourceMap:
    def __init__(self, code: Code) -> None:
        self._code = code

    def place(self, stack: str) -> str | None:
        """The innermost frame in the routine's own files, as file:line:column."""
        for frame in FRAME.finditer(stack):
            if origin := self.origin(int(frame[1]) - WRAPPER_LINES - 1, int(frame[2]) - 1):
                return ":".join(map(str, origin))
        return None

    def origin(self, line: int, column: int) -> tuple[str, int, int] | None:
        """The file, line and column in the routine's own source for a place in the JavaScript.

        The arguments count from 0, and the result counts from 1.
        """
        if not (segments := self._own_lines.get(line)):
            return None
        after = bisect_right(segments, column, key=lambda segment: segment[0])
        _, file, line, column = segments[max(after - 1, 0)]
        return self._code.source_map["sources"][file], line + 1, column + 1

    def source_at(self, line: int, column: int) -> str:
        """The source of a place in the JavaScript, up to the end of its line. Empty outside the routine's own files."""
        if not (origin := self.origin(line, column)):
            return ""
        file, line, column = origin
        text = re.split("[\n\u2028\u2029]", self._code.sources[file])[line - 1]
        return text.encode("utf-16-le")[2 * (column - 1) :].decode("utf-16-le", "replace")  # columns count in UTF-16

    def has_own(self, first_line: int, last_line: int) -> bool:
        """Whether any of these lines of the JavaScript came from the routine's own files."""
        return any(line in self._own_lines for line in range(first_line, last_line + 1))

    @cached_property
    def _own_lines(self) -> dict[int, list[Segment]]:
        own = {index for index, name in enumerate(self._code.source_map["sources"]) if name in self._code.sources}
        lines = enumerate(_decode(self._code.source_map["mappings"]))
        return {number: segments for number, segments in lines if segments and segments[0][1] in own}


def is_readable(code: Code) -> bool:
    """Whether the source map is well formed, and refers only to files that it lists."""
    try:
        files = range(len([name.strip() for name in code.source_map["sources"]]))
        return all(segment[1] in files for segments in _decode(code.source_map["mappings"]) for segment in segments)
    except (LookupError, AttributeError, TypeError, ValueError):
        return False


def without_byte_order_marks(mappings: str, marked_files: set[int]) -> str:
    """Correct the columns of the files that start with a byte order mark.

    esbuild counts the mark as a column, which would make a version's ID depend on the editor.
    """
    if not marked_files:
        return mappings
    lines = []
    before = (0, 0, 0, 0)
    for segments in _decode(mappings):
        texts = []
        before = (0, *before[1:])
        for start, file, line, column in segments:
            after_mark = file in marked_files and line == 0 and column > 0
            segment = (start, file, line, column - 1 if after_mark else column)
            texts.append("".join(_digits(now - then) for now, then in zip(segment, before, strict=True)))
            before = segment
        lines.append(",".join(texts))
    return ";".join(lines)


def _decode(mappings: str) -> Iterator[list[Segment]]:
    file = line = column = 0
    for text in mappings.split(";"):
        start, segments = 0, []
        for segment in filter(None, text.split(",")):
            step, *origin = _numbers(segment)
            start += step
            if origin:
                file, line, column = file + origin[0], line + origin[1], column + origin[2]
                segments.append((start, file, line, column))
        yield segments


def _numbers(segment: str) -> Iterator[int]:
    """Decode Base64 VLQ: each digit holds five bits, and a number's lowest bit is its sign."""
    value = shift = 0
    for digit in segment:
        value |= (DIGITS[digit] & 31) << shift
        shift += 5
        if DIGITS[digit] < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0


def _digits(number: int) -> str:
    """Encode one number as Base64 VLQ."""
    value = abs(number) << 1
    if number < 0:
        value |= 1
    text = ""
    while value > 31:
        text += BASE64[value & 31 | 32]
        value >>= 5
    return text + BASE64[value]
