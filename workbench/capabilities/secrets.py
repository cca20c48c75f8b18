"""Secrets named by environment variables: reading them, and keeping them out of whatever comes back."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from html.entities import codepoint2name
from typing import Any

from workbench.base.redaction import MARK, MIN_LENGTH
from workbench.errors import Denied


class Secrets:
    def __init__(self, variables: Iterable[str], grant: str) -> None:
        """Read the variables of the grant named `grant`. Raises Denied if one is not set, too short or not UTF-8."""
        self.values = {variable: os.environ.get(variable, "").strip() for variable in variables}
        for variable, value in self.values.items():
            if problem := _why_unusable(value):
                raise Denied(
                    f"The grant {grant!r} needs the environment variable {variable}, which {problem}. Nothing was sent."
                )
        forms = {form for value in self.values.values() for form in _forms(value)}
        longest_first = sorted(forms, key=len, reverse=True)
        self._pattern: re.Pattern[bytes] | None = None
        if forms:
            self._pattern = re.compile("|".join(map(escaped_pattern, longest_first)).encode())

    def scrub_bytes(self, data: bytes) -> bytes:
        return self._pattern.sub(MARK.encode(), data) if self._pattern else data

    def scrub(self, value: Any) -> Any:
        """Replace each secret in a text or a JSON value with a mark."""
        if not self._pattern:
            return value
        if isinstance(value, dict):
            return {self.scrub(key): self.scrub(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scrub(item) for item in value]
        data = str(value).encode(errors="replace")
        clean = self.scrub_bytes(data)
        return value if clean == data else clean.decode()


def _why_unusable(value: str) -> str | None:
    if not value:
        return "is not set"
    if len(value) < MIN_LENGTH:
        return f"is shorter than {MIN_LENGTH} characters"
    if re.search("[\ud800-\udfff]", value):  # the error from encoding it would quote it
        return "is not UTF-8"
    return None


def _forms(value: str) -> Iterator[str]:
    """The value, the parts of a login or of a header's value, and their base64 at each alignment."""
    user, _, password = value.partition(":")
    after_scheme = value.partition(" ")[2]  # as in "Bearer TOKEN"
    parts = [password]
    for part in user, after_scheme:
        # Many services take a key as the user's name. But a short name that has a password is not a secret.
        if len(part) >= 4 * MIN_LENGTH or len(password) < MIN_LENGTH:
            parts.append(part)
    for text in [value, *(part for part in parts if len(part) >= MIN_LENGTH)]:
        yield text
        data = text.encode(errors="replace")
        for shift in range(3):
            whole = b64encode(bytes(shift) + data).decode()
            # Leave out the characters at each end, which also depend on the bytes around the secret.
            inner = whole[(0, 2, 3)[shift] : (shift + len(data)) * 4 // 3]
            if len(inner) > MIN_LENGTH:
                yield from (inner, inner.replace("+", "-").replace("/", "_"))


def escaped_pattern(text: str) -> str:
    """A pattern for `text` as it is, or escaped for a URL, JSON or HTML."""

    def character(symbol: str) -> str:
        if symbol.isascii() and symbol.isalnum():
            return symbol
        code = ord(symbol)
        percent = "".join(f"%(?:25)?{byte:02x}" for byte in symbol.encode(errors="replace"))
        escapes = [
            percent,
            rf"\\{{1,4}}u{code:04x}",
            f"&#0*{code};",
            f"&#x0*{code:x};",
            f"&{codepoint2name.get(code, 'apos')};",
        ]
        plain = {" ": "[ +]", "\n": r"\n|\\{1,4}n"}.get(symbol, rf"\\{{0,3}}{re.escape(symbol)}")
        return f"(?:(?i:{'|'.join(escapes)})|{plain})"

    return "".join(map(character, text))
