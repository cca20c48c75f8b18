"""JSON files that carry the hashes of their own contents: exports, checkpoints, bundles and hearth packages.

Such a file is one object. Its first key names the kind of file, and the value is the format's version. A hash finds
damage. It is not a signature, since anyone can compute it.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import msgspec
from msgspec import Raw, Struct

from workbench.base.json_values import digest, encode
from workbench.errors import HostFailure, Refusal


class Damaged(HostFailure):
    """A file is malformed, or does not match its hashes."""


class SealedFile(Struct, forbid_unknown_fields=True):
    """A subclass is one kind of file. Its first field holds the version."""

    NOUN: ClassVar[str]  # for messages, with its article
    COMMAND: ClassVar[str]  # the one that writes such a file
    VERSIONS: ClassVar[tuple[int, ...]]  # those that can be read

    def hashed_parts(self) -> Iterable[tuple[str, bytes]]:
        """Each SHA-256 digest that the file states, with the bytes that must have it."""
        raise NotImplementedError

    def encode(self) -> bytes:
        return encode(self)

    @classmethod
    def decode(cls, data: Any, source: str) -> Self:
        """Check and decode a file's bytes, or its parsed JSON. `source` names the file in messages.

        Raises Refusal for another kind of file or an unknown version, and Damaged for a damaged file.
        """
        with cls.checking(source):
            text = data if isinstance(data, bytes) else encode(data)
            if _version(text, cls.__struct_fields__[0]) not in cls.VERSIONS:
                advice = f"Name a file that `{cls.COMMAND}` wrote, or upgrade routine-workbench."
                raise Refusal("unknown_format", f"{source} is not {cls.NOUN} that this release knows. {advice}")
            sealed = msgspec.json.decode(text, type=cls)
            if any(digest(part) != stated for stated, part in sealed.hashed_parts()):
                raise ValueError("it does not match its hash")
        return sealed

    @classmethod
    @contextmanager
    def checking(cls, source: str, *errors: type[Exception]) -> Iterator[None]:
        """Wrap further checks of the contents. A ValueError, or one of `errors`, is raised again as Damaged."""
        caught: tuple[type[Exception], ...] = (ValueError, RecursionError, *errors)
        try:
            yield
        except caught as error:
            advice = f"Nothing was changed. Use another copy, or make it again with `{cls.COMMAND}`."
            raise Damaged("corrupt", f"{source} is damaged, or was edited: {error}. {advice}") from None


def _version(text: bytes, key: str) -> int | None:
    try:
        return msgspec.json.decode(msgspec.json.decode(text, type=dict[str, Raw])[key], type=int)
    except (msgspec.ValidationError, KeyError):  # it is JSON, but of another kind
        return None
