"""The names that suggest a secret, and hiding the credentials that an operator wrote into a command, setting or URL.

Nothing marks those as secret, so they are recognised by their names and their forms.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

MARK = "[secret]"
MIN_LENGTH = 4  # a shorter value could not be hidden without changing ordinary text
# How the names of secrets end.
_ALWAYS = "password|passwd|passphrase|authorization"
_USUALLY = "token|secret|jwt|auth|bearer|cookie|credentials?|(?:api|access|private|secret|session)_?key"
_SOMETIMES = "key|sid|session|access|refresh|[a-z]*sess(?:ion)?_?id"  # only as whole words
# Such a token only says where a listing continues.
_PAGE_TOKEN = "(?:next|prev|previous|page|paging|pagination|continue|continuation|cursor|sync)+_?token"
# Common options that end like a secret's name and hold none.
_HARMLESS = "sort[-_]key", "sortkey", "stop[-_]token", "stoptoken", "eos[-_]token", "no-key", "no-token", "no-auth"
_NOT_HARMLESS = "".join(f"(?<!(?<![a-z]){name})" for name in _HARMLESS)
_NAME = f"(?:{_ALWAYS}|{_USUALLY}|key){_NOT_HARMLESS}"
_SECRET_NAME = re.compile(rf"[\w-]*{_NAME}", re.IGNORECASE)
_IN_TEXT = [
    re.compile(r"://[^/\s:@]*:([^/\s]+)@"),  # a URL's password
    re.compile(r"://([^/\s:@]{16,})[^/\s]*@"),  # a key in place of a user's name
    re.compile(rf"""{_NAME}["']?[=:] ?["']?(?:(?:Bearer|Basic|Token) )?([^\s&;"']+)""", re.IGNORECASE),
    re.compile(rf"""\s--?[\w-]*{_NAME} ["']?([^\s"'-][^\s"']*)""", re.IGNORECASE),  # an option in a shell's script
]
_URL_PATH = re.compile(r"://[^/\s]*(/[^\s?#]*)")
# Webhooks and hosted tool servers take their key as a part of the path.
_KEY_IN_PATH = re.compile(r"(?=.*\d|.*[A-Z].*[A-Z])(?=.*[A-Za-z]).{20,}")


class Secrecy(Enum):
    """How often a field with a certain name holds a secret."""

    ALWAYS = auto()
    USUALLY = auto()
    SOMETIMES = auto()


@lru_cache(maxsize=1024)
def secrecy_of(name: str) -> Secrecy | None:
    """How often a field of this name holds a secret. `accessToken`, `access_token` and `X-Access-Token` are alike."""
    words = "_".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name[-100:])).lower()
    if re.search(f"(?:{_ALWAYS})$", words.replace("_", "")):
        return Secrecy.ALWAYS
    if re.search(f"(?:^|_){_PAGE_TOKEN}$", words):
        return None
    if re.search(f"(?:{_USUALLY})$", words):
        return Secrecy.USUALLY
    if re.search(f"(?:^|_)(?:{_SOMETIMES})$", words):
        return Secrecy.SOMETIMES
    return None


def credentials_in(words: Sequence[str] = (), settings: Mapping[str, str] | None = None) -> set[str]:
    """The values that look like credentials.

    `words` are URLs, or the words of a command. `settings` are environment variables or headers.
    """
    named = list((settings or {}).items())
    texts = [*words, *(value for _, value in named)]
    named += [(name, value) for name, _, value in (word.partition("=") for word in words)]
    named += [(option, value) for option, value in pairwise(words) if option[:1] == "-" and value[:1] != "-"]
    found = {value.strip() for name, value in named if _SECRET_NAME.fullmatch(name)}
    for text in texts:
        found.update(value for pattern in _IN_TEXT for value in pattern.findall(text))
        for path in _URL_PATH.findall(text):
            found.update(filter(_KEY_IN_PATH.fullmatch, path.split("/")))
    return {value for value in found if len(value) >= MIN_LENGTH}


def redacted(text: str, credentials: Iterable[str]) -> str:
    """`text`, with a mark in place of each credential."""
    longest_first = sorted(filter(None, credentials), key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), MARK, text) if longest_first else text
