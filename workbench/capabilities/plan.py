"""A call that has passed its checks, and has not yet touched anything."""

import codecs
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from workbench.errors import CapabilityError

# Python knows these as codecs, but no file is saved in them, and some take quadratic time.
NOT_ENCODINGS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined"}
S = TypeVar("S", bound=Struct)


class Plan(NamedTuple):
    target: str  # what it acts on, for people
    writes: bool
    carry_out: Callable[[], Any]


class NothingDone(CapabilityError):
    """A failure after which nothing can have changed."""


def shaped(call_input: Any, shape: type[S]) -> S:
    try:
        return msgspec.convert(call_input, shape)
    except msgspec.ValidationError as error:
        raise CapabilityError(
            "invalid_input", f"{error}. It takes {', '.join(shape.__struct_encode_fields__)}."
        ) from None


def as_text(data: bytes, encoding: str, what: str) -> str:
    try:
        if codecs.lookup(encoding).name in NOT_ENCODINGS:
            raise LookupError
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        advice = 'Give its `encoding`, such as "windows-1252" or "utf-16", or have it saved as UTF-8.'
        raise CapabilityError("not_text", f"{what} is not {encoding} text. {advice}") from None
    except (LookupError, ValueError):
        raise CapabilityError("invalid_input", f"{encoding!r} is not a known `encoding`.") from None
