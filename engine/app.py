"""A town's HTTP face: one route for each rule, every one behind the same verification, and two public routes."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from engine import tables
from engine.change import Rules
from engine.clock import Clock
from engine.delivery import DeliveryPolicy, at_once
from engine.protocol import messages
from engine.protocol.messages import KEY_HEADER, MAX_BODY_KB, MAX_KEY, PROTOCOL, Command, TownRefusal, validated
from engine.protocol.proofs import Message
from engine.protocol.town import Describe, Register, Registered, Town
from engine.rules import RULES, actors, layout
from engine.verification import Verifier
from engine.world import Observer, World
from workbench.database import Database
from workbench.errors import HostFailure
from workbench.values import instant_text, real_now_ms

Handler = Callable[[Request, Message], str | Awaitable[str]]
# Answers a request that needs another node. Its last argument takes the ordinary path.
Escort = Callable[[World, Verifier, Message, Callable[[], str]], Awaitable[str]]
_LOG = logging.getLogger(__name__)


def create_app(
    database: Database,
    clock: Clock,
    delivery: DeliveryPolicy = at_once,
    *,
    observer: Observer | None = None,
    durable: bool = True,
    open_registration: bool = False,
    real_clock: Clock = real_now_ms,
    before_commit: Callable[[], None] | None = None,
    rules: Rules = RULES,
    escorts: Mapping[type[messages.Request[Any]], Escort] | None = None,
) -> FastAPI:
    """`app.state.world` is the operator's way in. `observer` sees each change once it is committed."""
    audience = tables.set_up(database)
    world = World(database, clock, delivery, observer, durable, before_commit, rules)
    verifier = Verifier(database, audience, real_clock)

    def protected(kind: type[messages.Request[Any]], request: Request, message: Message) -> str:
        caller = verifier.caller(message)
        if issubclass(kind, Command):
            try:
                return world.perform(caller, _key(message), validated(kind.model_validate_json, message.body or b"{}"))
            except TownRefusal:
                world.spend_proof(caller)  # or what is refused now could be replayed when it would succeed
                raise
        world.spend_proof(caller)
        query: Any = validated(kind.model_validate_strings, dict(request.query_params))
        return world.answer(caller, query)

    def escorted(
        kind: type[messages.Request[Any]], escort: Escort, request: Request, message: Message
    ) -> Awaitable[str]:
        return escort(world, verifier, message, partial(protected, kind, request, message))

    def describe(request: Request, message: Message) -> str:
        with world.view() as view:
            return Town(
                protocol=PROTOCOL,
                name=layout.name_of(view),
                audience=audience,
                capabilities=layout.capabilities(view),
                registration_open=open_registration,
                now=instant_text(view.now_ms),
            ).model_dump_json()

    def register(request: Request, message: Message) -> str:
        if not open_registration:
            raise TownRefusal("registration_closed", "Registration is closed. Ask the town's operator.", 403)
        given, token = validated(Register.model_validate_json, message.body), None
        with world.change() as change:
            if not actors.reserve(change, given.name):  # a name that has no credential is the operator's to give
                raise TownRefusal("name_taken", f"The town already has an actor named {given.name!r}. Choose another.")
            if given.certificate is None:
                token = actors.register(change, given.name)
            else:
                actors.admit(change, given.name, verifier.certificate(given.certificate).identity)
        return Registered(name=given.name, token=token).model_dump_json()

    app = FastAPI(openapi_url=None, redirect_slashes=False, exception_handlers={HTTPException: _no_such_route})
    app.state.world = world
    handlers: dict[type[messages.Request[Any]], Handler] = {kind: partial(protected, kind) for kind in rules}
    handlers |= {kind: partial(escorted, kind, escort) for kind, escort in (escorts or {}).items()}
    handlers[Describe], handlers[Register] = describe, register
    for kind, handler in handlers.items():
        app.add_route(kind.path, _endpoint(handler), methods=[kind.method], name=kind.__name__)
    return app


def _endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    # A rule runs on the event loop: it takes less time than the hand-over to a thread would.
    async def endpoint(request: Request) -> Response:
        try:
            path, query = (request.scope[part].decode("latin-1") for part in ("raw_path", "query_string"))
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in request.scope["headers"]}
            message = Message(request.method, path, query, headers, await _body(request))
            answer = handler(request, message)
            return Response(answer if isinstance(answer, str) else await answer, media_type="application/json")
        except TownRefusal as refusal:
            return _refused(refusal)
        except ClientDisconnect:
            return Response(status_code=400)
        except HostFailure as failure:
            _LOG.error("%s: %s", failure.code, failure.message)  # it names a path, so the caller is not shown it
            return _refused(TownRefusal("town_failed", "The town's database failed. Retry under the same key.", 503))

    return endpoint


def _key(message: Message) -> str:
    key = message.headers.get(KEY_HEADER, "")
    if not (0 < len(key) <= MAX_KEY and key.isascii()):
        advice = f"Send one of up to {MAX_KEY} ASCII characters, and the same one when you retry."
        raise TownRefusal("invalid_key", f"A change needs an {KEY_HEADER.title()} header. {advice}", 400)
    return key


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_KB * 1024:
            raise TownRefusal("too_large", f"The request is larger than {MAX_BODY_KB} KB. Send less.", 413)
    return bytes(body)


def _refused(refusal: TownRefusal) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
    return JSONResponse({"error": {"code": refusal.code, "message": refusal.message}}, refusal.status, headers)


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    message = "The town has no route with this method and path. docs/town.md lists those it has."
    return _refused(TownRefusal("not_found", message, error.status_code))
