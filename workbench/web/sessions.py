"""Sessions for the pages. A browser sends a cookie to every port of a host, so the cookie must not hold a token."""

import secrets
from typing import NamedTuple

from workbench.instants import real_now_ms
from workbench.values import digest

LIFETIME_MS = 12 * 60 * 60 * 1000


class _Session(NamedTuple):
    token: str
    ends_at: int


class Sessions:
    """Kept in memory, so they end with the server too."""

    def __init__(self) -> None:
        self._open: dict[str, _Session] = {}

    def start(self, token: str) -> str:
        """Returns the value for the cookie."""
        cookie, now = secrets.token_urlsafe(32), real_now_ms()
        self._open = {key: session for key, session in self._open.items() if session.ends_at > now}
        self._open[_key(cookie)] = _Session(token, now + LIFETIME_MS)
        return cookie

    def token_of(self, cookie: str) -> str | None:
        session = self._open.get(_key(cookie))
        return session.token if session and session.ends_at > real_now_ms() else None

    def end(self, cookie: str) -> None:
        self._open.pop(_key(cookie), None)


def _key(cookie: str) -> str:
    """A hash, so that the time of a look-up says nothing about the right value."""
    return digest(cookie.encode(errors="replace"))
