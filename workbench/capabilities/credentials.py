"""Keeping the credentials that a run was given, such as a login's token, out of the case that is made from it.

Each is replaced with the same made-up value wherever it occurs, so a routine that only passes it on still matches.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec

from workbench.capabilities.registry import reads_files
from workbench.capabilities.secrets import _however_escaped
from workbench.fixtures.trace import Trace

MIN_LENGTH = 6  # a shorter value could not be replaced without changing ordinary data
MAX_LENGTH = 16_384  # more than servers take in a header
# Names are compared in lower case, with only their letters.
ALWAYS_SECRET = re.compile(r"(password|passwd|passphrase|authorization)$")
OFTEN_SECRET = re.compile(r"(token|secret|jwt|auth|cookie|session|sessionid|(api|access|private|secret|session)key)$")
POSITION = re.compile(r"page|next|continu|cursor|sync")  # such a token only says where a listing goes on
IN_TEXT = re.compile(r"""(?<![\w-])([\w-]{3,40})(?:"\s*:\s*"|=)([^"&;\s]+)""")  # JSON, a form, a query or cookies
JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.([\w-]+)")


class Masked(NamedTuple):
    trace: Trace
    expected: Mapping[str, Any] | None
    fields: list[str]  # the names under which credentials were found


def mask_credentials(trace: Trace, expected: Mapping[str, Any] | None = None) -> Masked:
    """`expected` is a corrected outcome, which may quote a credential too."""
    document = msgspec.to_builtins(trace)
    exchanges = [call for call in document["calls"] if not reads_files(call["name"])]
    found = {secret: name for name, text in _texts(exchanges) for name, secret in _credentials(name, text)}
    if not found:
        return Masked(trace, expected, [])
    # A value that did not come from outside is in the source, which would go on sending the real one.
    answers = [[call.get("result"), call.get("error")] for call in document["calls"]]
    given = "\n".join(text for _, text in _texts([trace.input, answers]))
    secrets = [secret for secret in found if re.search(_however_escaped(secret), given)]
    stand_ins = {secret: f"fake{number}".ljust(len(secret), "x") for number, secret in enumerate(secrets, 1)}
    patterns = [(re.compile(_however_escaped(one)), stand_ins[one]) for one in sorted(secrets, key=len, reverse=True)]

    def mask(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: mask(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [mask(item) for item in value]
        if not isinstance(value, str):
            return value
        if login := _basic_login(value):
            return value if mask(login) == login else f"{value[:6]}{b64encode(mask(login).encode('latin-1')).decode()}"
        for pattern, stand_in in patterns:
            value = pattern.sub(stand_in, value)
        return value

    # Only the data: the name of a call and the status of an outcome stay.
    for part in document, document["outcome"], *document["calls"]:
        for field in part.keys() & {"input", "result", "error", "output", "message", "reason", "context"}:
            part[field] = mask(part[field])
    return Masked(msgspec.convert(document, Trace), mask(expected), sorted({found[secret] for secret in secrets}))


def _texts(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a JSON value, with the name of its field."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, key)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, name)
    elif isinstance(value, str):
        yield name, value


def _credentials(field: str, text: str) -> Iterator[tuple[str, str]]:
    """The credentials that a field's text is or holds, each with the name that gave it away."""
    if field.lower() == "cookie":
        named = [(field, cookie.partition("=")[2].strip()) for cookie in text.split(";")]
    elif field.lower().endswith("authorization"):
        user, _, password = (_basic_login(text) or "").partition(":")
        named = [(field, password or user or text.rpartition(" ")[2])]  # many services take a key as the user's name
    else:
        named = [(field, text.removeprefix("Bearer "))]
    named += [(name, unquote(value).replace("\\/", "/")) for name, value in IN_TEXT.findall(text)]
    for name, value in named:
        if _is_credential(re.sub(r"[^a-z]", "", name.lower()), value):
            # Without its signature a JWT opens nothing, and the routine can still read its claims.
            signed = JWT.fullmatch(value)
            yield name, signed[1] if signed and len(signed[1]) >= MIN_LENGTH else value


def _is_credential(name: str, value: str) -> bool:
    if not MIN_LENGTH <= len(value) <= MAX_LENGTH:
        return False
    if ALWAYS_SECRET.search(name):
        return True
    is_prose = " " in value.strip() or (value.isalpha() and len(value) < 16)
    return bool(OFTEN_SECRET.search(name)) and not POSITION.search(name) and not is_prose


def _basic_login(header: str) -> str | None:
    if header[:6].lower() == "basic ":
        with suppress(ValueError):
            return b64decode(header[6:], validate=True).decode("latin-1")
    return None
