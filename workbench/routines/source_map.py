"""Finding the TypeScript line behind a JavaScript stack."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from workbench.routines.version import Code

DIGITS = {
    digit: value for value, digit in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
}
FRAME = re.compile(r"^ {4}at .*\broutine\.js:(\d{1,9}):(\d{1,9})\)?$", re.MULTILINE)
WRAPPER_LINES = 3  # what the sandbox puts before the JavaScript


class SourceMap:
    def __init__(self, code: Code) -> None:
        self._code = code

    def place(self, stack: str) -> str | None:
        """The innermost frame in the routine's own files, as file:line:column."""
        for frame in FRAME.finditer(stack):
            segments = self._lines.get(int(frame[1]) - WRAPPER_LINES - 1)
            if segments:
                at = max(bisect_right(segments, int(frame[2]) - 1, key=lambda segment: segment[0]) - 1, 0)
                _, file, line, column = segments[at]
                return f"{file}:{line + 1}:{column + 1}"
        return None

    @cached_property
    def _lines(self) -> dict[int, list[tuple[int, str, int, int]]]:
        files = self._code.source_map["sources"]
        lines: dict[int, list[tuple[int, str, int, int]]] = {}
        file = line = column = 0
        for number, text in enumerate(self._code.source_map["mappings"].split(";")):
            start = 0
            for segment in filter(None, text.split(",")):
                step, *origin = _numbers(segment)
                start += step
                if origin:
                    file, line, column = file + origin[0], line + origin[1], column + origin[2]
                    if files[file] in self._code.sources:
                        lines.setdefault(number, []).append((start, files[file], line, column))
        return lines


def _numbers(segment: str) -> Iterator[int]:
    """Base64 VLQ: five bits a digit, with the sign in the lowest bit."""
    value = shift = 0
    for digit in segment:
        value |= (DIGITS[digit] & 31) << shift
        shift += 5
        if DIGITS[digit] < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
