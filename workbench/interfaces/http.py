"""The HTTP API, the pages' sessions, and the checks on every request: its Host, Origin, token and size."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import msgspec
from fastapi import FastAPI, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.requests import ClientDisconnect

from workbench.api import Workbench
from workbench.base.documents import check_size, parse_json
from workbench.base.instants import real_now_ms
from workbench.base.json_values import digest, encode
from workbench.errors import Refusal, WorkbenchError
from workbench.interfaces.remote import OPERATIONS, RemoteOperation, error_json
from workbench.operations.registry import SCOPES, Scope
from workbench.operations.tokens import new_token, scope_of

LIFETIME_MS = 12 * 60 * 60 * 1000
MAX_BODY_MB = 32
MAX_CONCURRENT = 48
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
Endpoint = Callable[[Request], Awaitable[Response]]
BEARER = HTTPBearer(scheme_name="token", auto_error=False)
HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}


class _Session(NamedTuple):
    token: str
    ends_at: int


class Sessions:
    """The sessions of signed-in browsers. They are kept in memory, so they end when the server stops."""

    def __init__(self) -> None:
        self._open: dict[str, _Session] = {}

    def start(self, token: str) -> str:
        """Start a session for `token`, and return the value of its cookie."""
        cookie = secrets.token_urlsafe(32)
        now = real_now_ms()
        self._open = {key: session for key, session in self._open.items() if session.ends_at > now}
        self._open[_key(cookie)] = _Session(token, now + LIFETIME_MS)
        return cookie

    def token_of(self, cookie: str) -> str | None:
        session = self._open.get(_key(cookie))
        return session.token if session and session.ends_at > real_now_ms() else None

    def end(self, cookie: str) -> None:
        self._open.pop(_key(cookie), None)


def _key(cookie: str) -> str:
    """Sessions are found by a hash, so that the time of a look-up reveals nothing about a valid cookie."""
    return digest(cookie.encode(errors="replace"))


def status_of(error: WorkbenchError) -> int:
    """The HTTP status for an error. A refusal that STATUSES does not list is a conflict with the current state."""
    return STATUSES.get(error.code, 409) if isinstance(error, Refusal) else 500


class Gate:
    """Decides who may make a request, and limits how many requests are worked on at once."""

    def __init__(self, bench: Workbench, hosts: Iterable[str] = (), at_once: int = MAX_CONCURRENT) -> None:
        self.own_token = new_token()  # for whoever started the server, until it stops
        self._person = bench.for_remote("person")
        self._agent = bench.for_remote("agent")
        self._sessions = Sessions()
        self._hosts = {*LOOPBACK, *(host.lower() for host in hosts)}
        # Runs are counted separately, so that a routine can be paused or undone even while its runs use every thread.
        self._free = {"runs": at_once, "others": at_once}
        self._threads = ThreadPoolExecutor(2 * at_once)

    def check_address(self, request: Request, needs_origin: bool = False) -> None:
        """Raises Refusal for an unknown Host, or for an Origin that is not this server.

        The first check stops DNS rebinding. The second stops another site's page from acting with a visitor's rights.
        """
        host = request.headers.get("host", "").lower()
        origin = request.headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name not in self._hosts:
            raise Refusal("wrong_host", "This server does not answer to that Host. Start it with --allow-host NAME.")
        if (origin is not None or needs_origin) and (origin or "").lower().partition("://")[2] != host:
            raise Refusal(
                "wrong_origin", "Requests from other sites are refused. Use this server's own pages, or its API."
            )

    def admit(self, token: str, needed: Scope) -> Workbench:
        """The workbench for a token: a person's for an admin, and otherwise an agent's.

        Raises Refusal if the token is unknown, or its scope is below `needed`.
        """
        own = secrets.compare_digest(token.encode(errors="replace"), self.own_token.encode())
        scope: Scope | None = "admin" if own else scope_of(self._person, token)
        if scope is None:
            raise Refusal("unauthorized", "This needs a token of this project. Make one with `workbench token create`.")
        if SCOPES.index(scope) < SCOPES.index(needed):
            raise Refusal("forbidden", f"This needs a token with the scope {needed}, and yours has {scope}.")
        return self._person if scope == "admin" else self._agent

    async def admit_caller(self, request: Request, needed: Scope) -> Workbench:
        """Check an API request's address and bearer token, and return its workbench."""
        self.check_address(request)
        bearer = await BEARER(request)
        return self.admit(bearer.credentials if bearer else "", needed)

    def sign_in(self, token: str, old_cookie: str) -> str:
        """Start a session for the pages in place of the browser's old one, and return its cookie."""
        self.admit(token, "admin")
        self._sessions.end(old_cookie)
        return self._sessions.start(token)

    def sign_out(self, cookie: str) -> None:
        self._sessions.end(cookie)

    def admit_visitor(self, cookie: str) -> Workbench:
        """The workbench for a session's cookie. Its token is checked every time, so revoking that ends the session."""
        token = self._sessions.token_of(cookie)
        if token is None:
            raise Refusal("unauthorized", "You are not signed in, or your session has ended. Sign in again.")
        return self.admit(token, "admin")

    async def perform(self, work: Callable[[], T], is_run: bool = False) -> T:
        """Call `work` on a thread. Raises Refusal if too many requests of its kind are in progress."""
        kind = "runs" if is_run else "others"
        if not self._free[kind]:
            raise Refusal("overloaded", "The server has too many requests. Nothing was done: try again shortly.")
        self._free[kind] -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        finally:
            self._free[kind] += 1


async def body_of(request: Request, limit_mb: int = MAX_BODY_MB) -> str:
    """The request's body as text. Raises Refusal if it is too large, incomplete or not UTF-8."""
    stated = request.headers.get("content-length", "")
    if stated.isdecimal():
        check_size(int(stated), limit_mb, "The request")
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            check_size(len(body), limit_mb, "The request")
        return body.decode("utf-8-sig")
    except (UnicodeDecodeError, ClientDisconnect):
        raise Refusal(
            "invalid_input", "The request's body is incomplete, or is not UTF-8 text. Send it again."
        ) from None


class ErrorDetails(msgspec.Struct):
    code: str
    message: str


class ErrorBody(msgspec.Struct):
    error: ErrorDetails


class DirectRoute(APIRoute):
    """A route that calls its endpoint with the request alone, since FastAPI's dependencies slow a short run down.

    The route's dependencies are only documented, so the endpoint must check the token itself.
    """

    def get_route_handler(self) -> Callable[..., Any]:
        return self.endpoint


def add_api(app: FastAPI, gate: Gate) -> None:
    """Add a route for each operation, and /openapi.json. The app must be made with `openapi_url=None`."""
    for name, operation in OPERATIONS.items():
        app.router.add_api_route(
            f"/api/{name}",
            _endpoint(gate, operation),
            methods=["POST"],
            name=name,
            operation_id=name,
            description=f"{operation.summary()} Scope: {operation.scope}.",
            response_description="It was carried out",
            responses={"default": {"description": "It was refused, or the host failed"}},
            dependencies=[Security(BEARER)],
            route_class_override=DirectRoute,
        )

    @app.get("/openapi.json", include_in_schema=False)
    async def document(request: Request) -> Response:
        await gate.admit_caller(request, "run")
        return Response(encode(app.openapi_schema or _openapi(app)), media_type="application/json")

    app.exception_handler(WorkbenchError)(_refused)


def _endpoint(gate: Gate, operation: RemoteOperation) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        bench = await gate.admit_caller(request, operation.scope)
        body = await body_of(request)

        def work() -> bytes:
            arguments = operation.parse(parse_json(body or "{}", "invalid_input", "The request"))
            return encode(operation.function(bench, **arguments))

        return Response(await gate.perform(work, is_run=operation.name == "run"), media_type="application/json")

    return endpoint


async def _refused(_: Request, error: WorkbenchError) -> Response:
    return error_response(error)


def error_response(error: WorkbenchError, status: int | None = None) -> Response:
    status = status or status_of(error)
    return Response(error_json(error), status, HEADERS.get(status), "application/json")


def _openapi(app: FastAPI) -> dict[str, Any]:
    """FastAPI's document, with the schemas of the bodies added. FastAPI cannot make schemas of msgspec's types."""
    types = [ErrorBody, *(kind for one in OPERATIONS.values() for kind in (one.request, one.result))]
    schemas, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    content = {kind: {"application/json": {"schema": schema}} for kind, schema in zip(types, schemas, strict=True)}
    document = app.openapi()
    document["components"]["schemas"] = components
    for name, operation in OPERATIONS.items():
        post = document["paths"][f"/api/{name}"]["post"]
        post["requestBody"] = {"description": "The arguments", "content": content[operation.request]}
        post["responses"]["200"]["content"] = content[operation.result]
        post["responses"]["default"]["content"] = content[ErrorBody]
    return document
