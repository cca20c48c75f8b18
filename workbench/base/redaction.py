"""Credentials that an operator wrote into a command line, a setting or a URL, and keeping them out of what we show.

Nothing marks them as secret, so they are recognised by their names and their forms.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

MARK = "[secret]"
MIN_LENGTH = 4  # a shorter value could not be hidden without changing ordinary text
_NAME = r"(?:token|secret|passw(?:or)?d|passphrase|key|auth|authorization|credentials?|cookie|bearer)"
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


def credentials_in(words: Sequence[str] = (), settings: Mapping[str, str] | None = None) -> set[str]:
    """`words` are URLs, or the words of a command. `settings` are environment variables or headers."""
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
