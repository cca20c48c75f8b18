"""Removing credentials, such as a login's token, from a run before it becomes a case.

Each credential is replaced with the same made-up value wherever it occurs. So a routine that only copies it from one
call to the next still matches the case.
"""

import html
import re
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec

from workbench.base.redaction import Secrecy, secrecy_of
from workbench.capabilities.registry import reads_files
from workbench.capabilities.secrets import escaped_pattern
from workbench.fixtures.trace import Trace

MIN_LENGTH = 6  # a shorter value could not be replaced without changing ordinary data
MAX_LENGTH = 16_384  # more than servers take in a header
IN_TEXT = re.compile(r"""(?<![\w-])([\w-]{3,40})(?:"\s*:\s*"|=(?!'))([^"&;\s]+)""")  # JSON, a form, a query or cookies
XML_ATTRIBUTE = re.compile(r"""\s([\w:.-]{3,60})=["']([^"'<>\s]+)["']""")
XML_ELEMENT = re.compile(r"<([\w:.-]{3,60})(?:\s[^<>]*)?>\s*(?:<value>\s*)?(?:<!\[CDATA\[)?([^<\]\s]+)\s*[<\]]")
JWT = re.compile(r"(?<![\w-])eyJ[\w-]+\.[\w-]+\.([\w-]{6,})")
UUID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
NOT_RANDOM = re.compile(r"\s|://|@|\.[a-z]{2,4}$")  # prose, an address or a file's name
DATA_FIELDS = {"input", "result", "error", "output", "message", "reason", "context"}


class Masked(NamedTuple):
    trace: Trace
    expected: Mapping[str, Any] | None
    fields: list[str]  # the names under which credentials were found


class Candidate(NamedTuple):
    """A value that may be a credential."""

    value: str
    field: str
    is_certain: bool  # otherwise, it counts only if the routine sent it, or if it came with a certain one


def mask_credentials(trace: Trace, expected: Mapping[str, Any] | None = None) -> Masked:
    """Replace the credentials in a trace. `expected` is a corrected outcome, which may quote a credential too."""
    document = msgspec.to_builtins(trace)
    found = _credentials_of(document)
    if not found:
        return Masked(trace, expected, [])
    masker = _Masker(list(found))
    # Only data is masked. The name of a call and the status of an outcome must not change.
    for part in document, document["outcome"], *document["calls"]:
        for field in part.keys() & DATA_FIELDS:
            part[field] = masker.mask(part[field])
    return Masked(msgspec.convert(document, Trace), masker.mask(expected), sorted(set(found.values())))


def _credentials_of(trace: dict[str, Any]) -> dict[str, str]:
    """Each credential, with the name of the field by which it was recognised."""
    exchanges = [call for call in trace["calls"] if not reads_files(call["name"])]
    sent = _all_text([call["input"] for call in exchanges])
    found = {}
    for call in exchanges:
        for side in "input", "result", "error":
            candidates = dict.fromkeys(_candidates(call.get(side)))
            is_login = side == "result" and any(one.is_certain for one in candidates)
            counts = Counter(one.field for one in candidates)  # a listing repeats a field, and a login does not
            for value, field, is_certain in candidates:
                if is_certain or (is_login and counts[field] == 1) or _occurs(value, sent):
                    found[value] = field
    if not found:
        return {}
    # A value that did not come from outside is written in the source. It must stay, since the routine will send it.
    given = _all_text([trace["input"], [[call.get("result"), call.get("error")] for call in trace["calls"]]])
    return {value: field for value, field in found.items() if _occurs(value, given)}


def _occurs(value: str, text: str) -> bool:
    return _plain_part(value) in text and re.search(escaped_pattern(value), text) is not None


def _plain_part(value: str) -> str:
    """The longest part that no escaping changes. Searching for it first is much faster than using a pattern."""
    return max(re.split(r"[^A-Za-z0-9]", value), key=len)


def _all_text(value: Any) -> str:
    return "\n".join(text for _, text in _texts(value))


def _texts(value: Any, path: tuple[str, ...] = ("", "")) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each text in a JSON value, keys included, with the names of its field's parent and of its field."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield ("", ""), key
            yield from _texts(item, (path[-1], key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, path)
    elif isinstance(value, str):
        yield path, value


def _candidates(document: Any) -> Iterator[Candidate]:
    for (parent, field), text in _texts(document):
        if len(text) < MIN_LENGTH:
            continue
        if field.lower() == "value":
            field = parent
        for name, value in _named_values(field, text):
            if JWT.search(value):
                # Only the signature is replaced. That makes the JWT useless, and the routine can still read its claims.
                yield from (Candidate(signature, name or "JWT", True) for signature in JWT.findall(value))
            elif candidate := _as_candidate(parent, name, value):
                yield candidate
        if text[0] in "{[":
            with suppress(ValueError, RecursionError):
                yield from _candidates(msgspec.json.decode(text))


def _named_values(field: str, text: str) -> Iterator[tuple[str, str]]:
    """The field's own value, and the values inside its text, each with its name."""
    if field.lower() == "cookie":
        for cookie in text.split(";"):
            yield field, cookie.split("=", 1)[-1].strip()
    elif field.lower().endswith("authorization"):
        user, _, password = (_basic_login(text) or "").partition(":")
        yield field, password or user or text.rpartition(" ")[2]  # many services take a key as the user's name
    else:
        yield field, text.removeprefix("Bearer ")
    for name, value in IN_TEXT.findall(text):
        yield name, unquote(value).replace("\\/", "/")
    for name, value in XML_ELEMENT.findall(text) + XML_ATTRIBUTE.findall(text):
        yield name, html.unescape(value)


def _as_candidate(parent: str, name: str, value: str) -> Candidate | None:
    if not MIN_LENGTH <= len(value) <= MAX_LENGTH:
        return None
    secrecy = secrecy_of(name)
    is_prose = " " in value.strip() or (value.isalpha() and len(value) < 16)
    if secrecy is Secrecy.ALWAYS or (secrecy is Secrecy.USUALLY and not is_prose):
        return Candidate(value, name, True)
    if secrecy_of(parent.removesuffix("s")) is Secrecy.USUALLY and _looks_random(value):  # as in tokens: {read: ...}
        return Candidate(value, parent, True)
    if secrecy is Secrecy.SOMETIMES and _looks_random(value):
        return Candidate(value, name, False)
    return None


def _looks_random(value: str) -> bool:
    if len(value) < 12 or NOT_RANDOM.search(value):
        return False
    runs = re.findall(r"[A-Za-z\d]{8,}", value)
    return bool(UUID.fullmatch(value)) or any(len(run) >= 20 or not (run.isalpha() or run.isdigit()) for run in runs)


def _made_up(secret: str, number: int) -> str:
    """A value of the same length and form, which tells nothing else about the secret."""
    if UUID.fullmatch(secret):
        return f"00000000-0000-{secret[14]}000-8000-{number:012}"
    if secret.isdigit():
        return str(number).rjust(len(secret) - 1, "0").rjust(len(secret), "9")
    if re.fullmatch(r"[\da-f]+|[\dA-F]+", secret):
        return str(number).rjust(len(secret), "F" if secret.isupper() else "f")
    label = f"fake{number}x"
    if len(re.sub(r"[-_.]", "", secret)) < len(label):
        return label.ljust(len(secret), "x")
    # No escaping changes these three separators, so they can stay in their places.
    letters = iter(label)
    return "".join(symbol if symbol in "-_." else next(letters, "x") for symbol in secret)


class _Masker:
    def __init__(self, secrets: list[str]) -> None:
        self._made_up = {secret: _made_up(secret, number) for number, secret in enumerate(secrets, 1)}
        self._plain_parts = [(secret, _plain_part(secret)) for secret in secrets]

    def mask(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {self._mask_key(key): self.mask(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.mask(item) for item in value]
        if not isinstance(value, str) or len(value) < MIN_LENGTH:
            return value
        if login := _basic_login(value):
            masked = self.mask(login)
            if masked == login:
                return value
            return value[: len("Basic ")] + b64encode(masked.encode("latin-1")).decode()
        return self._mask_text(value)

    def _mask_text(self, text: str) -> str:
        """If two credentials overlap, the earlier one is replaced. If they start together, the longer one is."""
        places = [
            (found.start(), found.end(), secret)
            for secret, plain_part in self._plain_parts
            if plain_part in text
            for found in re.finditer(escaped_pattern(secret), text)
        ]
        parts, done = [], 0
        for start, end, secret in sorted(places, key=lambda place: (place[0], -place[1])):
            if start >= done:
                parts += [text[done:start], self._made_up[secret]]
                done = end
        return "".join([*parts, text[done:]])

    def _mask_key(self, key: str) -> str:
        """A key that is a short word stays, even if a password is the same word: the source uses it as a name."""
        return key if re.fullmatch(r"[A-Za-z_]{1,15}", key) else str(self.mask(key))


def _basic_login(header: str) -> str | None:
    """The USER:PASSWORD in the value of a Basic Authorization header, or None for any other text."""
    if header[:6].lower() == "basic ":
        with suppress(ValueError):
            return b64decode(header[6:], validate=True).decode("latin-1")
    return None
