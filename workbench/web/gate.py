"""What every request passes: its Host and Origin, its token, the size of its body, and the server's load."""

import asyncio
import secrets
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request

from workbench.bench import Workbench
from workbench.documents import check_size
from workbench.errors import Refusal, WorkbenchError
from workbench.operations.tokens import SCOPES, Scope, new_token, scope_of
from workbench.web.sessions import Sessions

MAX_BODY_MB = 32
AT_ONCE = 48
LOOPBACK = ("localhost", "127.0.0.1", "::1")
STATUSES = {
    **dict.fromkeys(["invalid_input", "invalid_task", "invalid_source", "too_few_examples"], 422),
    **dict.fromkeys(["forbidden", "needs_person", "not_owner", "denied", "wrong_origin"], 403),
    "unauthorized": 401,
    "not_found": 404,
    "too_large": 413,
    "wrong_host": 421,
    "overloaded": 503,
}
T = TypeVar("T")


def status_of(error: WorkbenchError) -> int:
    """Every other refusal is a conflict with the state of things."""
    return STATUSES.get(error.code, 409) if isinstance(error, Refusal) else 500


class Gate:
    def __init__(self, bench: Workbench, hosts: Iterable[str] = (), at_once: int = AT_ONCE) -> None:
        self.own_token = new_token()  # for whoever started the server, until it stops
        self._person, self._agent = bench.for_remote("person"), bench.for_remote("agent")
        self._sessions = Sessions()
        self._hosts = {*LOOPBACK, *(host.lower() for host in hosts)}
        # Runs have a share of their own, so that runaway ones leave room to pause or undo them.
        self._free = {"runs": at_once, "others": at_once}
        self._threads = ThreadPoolExecutor(2 * at_once)

    def check_address(self, request: Request, needs_origin: bool = False) -> None:
        """Host stops DNS rebinding, and Origin stops another site's page from acting with a visitor's rights."""
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name not in self._hosts:
            raise Refusal("wrong_host", "This server does not answer to that Host. Start it with --allow-host NAME.")
        if (origin is not None or needs_origin) and (origin or "").lower().partition("://")[2] != host:
            raise Refusal(
                "wrong_origin", "Requests from other sites are refused. Use this server's own pages, or its API."
            )

    def admit(self, token: str, needed: Scope) -> Workbench:
        """An admin acts as a person. The others act as agents, with an agent's limits."""
        own = secrets.compare_digest(token.encode(errors="replace"), self.own_token.encode())
        if (scope := "admin" if own else scope_of(self._person, token)) is None:
            raise Refusal("unauthorized", "This needs a token of this project. Make one with `workbench token create`.")
        if SCOPES.index(scope) < SCOPES.index(needed):
            raise Refusal("forbidden", f"This needs a token with the scope {needed}, and yours has {scope}.")
        return self._person if scope == "admin" else self._agent

    def sign_in(self, token: str, old_cookie: str) -> str:
        """Start a session for the pages in place of the browser's old one, and return its cookie."""
        self.admit(token, "admin")
        self._sessions.end(old_cookie)
        return self._sessions.start(token)

    def sign_out(self, cookie: str) -> None:
        self._sessions.end(cookie)

    def admit_visitor(self, cookie: str) -> Workbench:
        """The session's token is checked every time, so revoking it ends the session."""
        if (token := self._sessions.token_of(cookie)) is None:
            raise Refusal("unauthorized", "You are not signed in, or your session has ended. Sign in again.")
        return self.admit(token, "admin")

    async def perform(self, work: Callable[[], T], is_run: bool = False) -> T:
        share = "runs" if is_run else "others"
        if not self._free[share]:
            raise Refusal(
                "overloaded", "The server is doing all that it can at once. Nothing was done: try again shortly."
            )
        self._free[share] -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        finally:
            self._free[share] += 1


async def body_of(request: Request, limit_mb: int = MAX_BODY_MB) -> str:
    stated, body = request.headers.get("content-length", ""), bytearray()
    check_size(int(stated) if stated.isdecimal() else 0, limit_mb, "The request")
    try:
        async for chunk in request.stream():
            body += chunk
            check_size(len(body), limit_mb, "The request")
        return body.decode("utf-8-sig")
    except (UnicodeDecodeError, ClientDisconnect):
        raise Refusal("invalid_input", "The request's body is not whole UTF-8 text. Send it again.") from None
