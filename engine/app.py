"""A town's HTTP face: one route for each rule, every one behind the same verification."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from engine import identity, tables
from engine.clock import Clock
from engine.delivery import DeliveryPolicy, at_once
from engine.protocol import messages
from engine.protocol.messages import KEY_HEADER, MAX_BODY_KB, MAX_KEY, Command, TownRefusal, Wire, describe
from engine.rules import RULES
from engine.world import Observer, World
from workbench.database import Database


def create_app(
    database: Database,
    clock: Clock,
    delivery: DeliveryPolicy = at_once,
    *,
    observer: Observer | None = None,
    durable: bool = True,
) -> FastAPI:
    """`app.state.world` is the operator's way in. `observer` sees each change once it is committed."""
    tables.set_up(database)
    app = FastAPI(openapi_url=None, exception_handlers={HTTPException: _no_such_route})
    app.state.world = world = World(database, clock, delivery, observer, durable)
    for kind, rule in RULES.items():
        app.add_api_route(kind.path, _endpoint(world, kind, rule), methods=[kind.method], name=kind.__name__)
    return app


def _endpoint(
    world: World, kind: type[messages.Request[Any]], rule: Callable[..., Wire]
) -> Callable[[Request], Awaitable[Response]]:
    # A rule runs on the event loop: it takes less time than the hand-over to a thread would.
    async def endpoint(request: Request) -> Response:
        try:
            with world.view() as view:
                actor = identity.verify(view, request.headers)
                if not issubclass(kind, Command):
                    query = _parsed(kind.model_validate_strings, dict(request.query_params))
                    return Response(rule(view, actor, query).model_dump_json(), media_type="application/json")
            key, command = _key(request), _parsed(kind.model_validate_json, await _body(request) or b"{}")
            return Response(world.perform(actor, key, command, rule), media_type="application/json")
        except TownRefusal as refusal:
            return _refused(refusal)

    return endpoint


def _parsed(validate: Callable[[Any], Any], given: object) -> Any:
    try:
        return validate(given)
    except ValidationError as error:
        raise TownRefusal("invalid_input", f"{describe(error)}. Correct the request.", 422) from None


def _key(request: Request) -> str:
    key = request.headers.get(KEY_HEADER, "")
    if not 0 < len(key) <= MAX_KEY:
        advice = f"Send one of up to {MAX_KEY} characters, and the same one when you retry."
        raise TownRefusal("invalid_key", f"A change needs an {KEY_HEADER} header. {advice}", 400)
    return key


async def _body(request: Request) -> bytearray:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_KB * 1024:
            raise TownRefusal("too_large", f"The request is larger than {MAX_BODY_KB} KB. Send less.", 413)
    return body


def _refused(refusal: TownRefusal) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
    return JSONResponse({"error": {"code": refusal.code, "message": refusal.message}}, refusal.status, headers)


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    message = "The town has no route with this method and path. docs/town.md lists those it has."
    return _refused(TownRefusal("not_found", message, error.status_code))
