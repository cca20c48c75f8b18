"""JSON values as JavaScript holds them: their canonical bytes (RFC 8785), digests and paths."""

import hashlib
import math
import re
import sys
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import msgspec
import rfc8785

MAX_DEPTH = 200
SAFE_INTEGER = 2**53 - 1

encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder().decode
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


class NotJson(ValueError):
    """A value that would not come back unchanged from JavaScript."""

    def __init__(self, problem: str) -> None:
        self.problem = problem
        self.path: list[str | int] = []

    def code(self, otherwise: str) -> str:
        """The error code: too_large if the value is nested too deep, or else `otherwise`."""
        return "too_large" if len(self.path) >= MAX_DEPTH else otherwise

    def describe(self, root: str) -> str:
        return f"{json_path(root, self.path[:12])} {self.problem}"


def canonical(value: Any, max_depth: int = MAX_DEPTH) -> bytes:
    """The value as canonical JSON (RFC 8785). Raises NotJson.

    The rfc8785 package is ten times slower, so it writes only the difficult numbers. The tests compare the rest with
    it.
    """
    return encode(_ordered(value, MAX_DEPTH - max_depth))


def _ordered(value: Any, depth: int) -> Any:
    """A copy that msgspec encodes in the canonical form: with sorted keys, and with JavaScript's numbers."""
    if isinstance(value, str):
        return value if type(value) is str and value.isascii() else _text(value)
    if isinstance(value, (dict, list, tuple)):
        return _container(value, depth + 1)
    if value is None or value is True or value is False:
        return value
    if isinstance(value, (int, float)):
        return value if type(value) is int and -SAFE_INTEGER <= value <= SAFE_INTEGER else _number(value)
    raise NotJson(f"is a {type(value).__name__}, which JSON cannot hold")


def _container(value: dict[Any, Any] | list[Any] | tuple[Any, ...], depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise NotJson("is nested too deep")
    keys: Iterable[Any] = _sorted_keys(value) if isinstance(value, dict) else range(len(value))
    copy: Any = {} if isinstance(value, dict) else [None] * len(value)
    try:
        for key in keys:
            copy[key] = _ordered(value[key], depth)
    except NotJson as error:
        error.path.insert(0, key)
        raise
    return copy


def _sorted_keys(value: dict[Any, Any]) -> list[str]:
    try:
        ascii_only = "".join(value).isascii()
    except TypeError:
        raise NotJson("has a key that is not text") from None
    return sorted(value) if ascii_only else sorted(value, key=lambda key: _text(key).encode("utf-16-be"))


def _text(value: str) -> str:
    try:
        return value.encode().decode()
    except UnicodeEncodeError:
        raise NotJson("has half a surrogate pair") from None


def _number(value: float) -> Any:
    if isinstance(value, int):
        if abs(value) > sys.float_info.max:
            raise NotJson("is an integer too large for JavaScript: write it as text")
        if Decimal(repr(float(value))) != value:
            raise NotJson(f"is {value}, which JavaScript would round: write it as text")
    number = float(value)
    if not math.isfinite(number):
        raise NotJson(f"is {number}, which JSON cannot hold")
    if number.is_integer() and abs(number) <= SAFE_INTEGER:
        return int(number)
    return number if 1e-4 <= abs(number) < 1e15 else msgspec.Raw(rfc8785.dumps(number))


def parse_number(text: str) -> float:
    """Parse a number. A large whole one, such as 1e20, stays exact, so we notice if JavaScript would round it."""
    number = float(text)
    if SAFE_INTEGER < abs(number) < math.inf and (exact := Decimal(text)) == exact.to_integral_value():
        return int(exact)
    return number


def same(left: Any, right: Any) -> bool:
    """Whether two values are equal as JSON, where True is not 1. Both must come from canonical or JavaScript text."""
    return bool(left == right) and _encode_sorted(left) == _encode_sorted(right)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def short(record_id: str | None) -> str:
    """The start of an ID, for a message."""
    return record_id[:12] if record_id else "nothing"


def id_range(prefix: str, length: int) -> tuple[str, str] | None:
    """The first and last hexadecimal IDs that start with `prefix`, if any can."""
    prefix = prefix.strip().lower()
    return (prefix.ljust(length, "0"), prefix.ljust(length, "f")) if re.fullmatch("[0-9a-f]+", prefix) else None


def json_path(root: str, steps: Iterable[str | int]) -> str:
    """A path as JavaScript writes it, such as `input.rows[0]`."""
    return root + "".join(
        f".{step}" if isinstance(step, str) and re.fullmatch(r"[A-Za-z_]\w*", step) else f"[{preview(step)}]"
        for step in steps
    )


def preview(value: Any, width: int = 120) -> str:
    """A value as one line of JSON, cut at `width`."""
    text = msgspec.json.format(encode(value), indent=0).decode()
    return text if len(text) <= width else f"{text[:width]}…"
