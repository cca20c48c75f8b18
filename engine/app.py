"""A town's HTTP interface: one route for each rule, all behind the same verification, and three public routes."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from fastapi import FastAPI, Request
from starlette.exceptions import HTTPException

from engine import tables
from engine.change import Rules
from engine.clock import Clock
from engine.delivery import DeliveryPolicy, at_once
from engine.endpoints import Handler, endpoint, no_such_route
from engine.openapi import openapi
from engine.protocol import messages
from engine.protocol.messages import KEY_HEADER, MAX_KEY, PROTOCOL, Command, TownRefusal, validated
from engine.protocol.proofs import Message
from engine.protocol.town import Describe, Register, Registered, Town
from engine.rules import RULES, actors, layout
from engine.verification import Verifier
from engine.world import Observer, World
from workbench.base.instants import instant_text, real_now_ms
from workbench.database import Database

# Answers a request that needs another node of a federation. It calls its last argument to apply the rule as usual.
RemoteHandler = Callable[[World, Verifier, Message, Callable[[], str]], Awaitable[str]]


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
    remote_handlers: Mapping[type[messages.Request[Any]], RemoteHandler] | None = None,
) -> FastAPI:
    """Make a town's app. The operator changes it through `app.state.world`. `observer` sees each committed change."""
    audience = tables.set_up(database)
    world = World(database, clock, delivery, observer, durable, before_commit, rules)
    verifier = Verifier(database, audience, real_clock)

    def protected(kind: type[messages.Request[Any]], request: Request, message: Message) -> str:
        caller = verifier.caller(message)
        if issubclass(kind, Command):
            try:
                return world.perform(caller, _key(message), validated(kind.model_validate_json, message.body or b"{}"))
            except TownRefusal:
                world.spend_proof(caller)  # otherwise a refused request could be replayed later, and succeed
                raise
        world.spend_proof(caller)
        query: Any = validated(kind.model_validate_strings, dict(request.query_params))
        return world.answer(caller, query)

    def with_other_node(
        kind: type[messages.Request[Any]], remote_handler: RemoteHandler, request: Request, message: Message
    ) -> Awaitable[str]:
        return remote_handler(world, verifier, message, partial(protected, kind, request, message))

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
        given = validated(Register.model_validate_json, message.body)
        token = None
        with world.change() as change:
            if not actors.reserve(change, given.name):  # only the operator can give out a reserved name
                raise TownRefusal("name_taken", f"The town already has an actor named {given.name!r}. Choose another.")
            if given.certificate is None:
                token = actors.register(change, given.name)
            else:
                actors.admit(change, given.name, verifier.certificate(given.certificate).identity)
        return Registered(name=given.name, token=token).model_dump_json()

    app = FastAPI(openapi_url=None, redirect_slashes=False, exception_handlers={HTTPException: no_such_route})
    app.state.world = world
    handlers: dict[type[messages.Request[Any]], Handler] = {kind: partial(protected, kind) for kind in rules}
    for kind, remote_handler in (remote_handlers or {}).items():
        handlers[kind] = partial(with_other_node, kind, remote_handler)
    handlers[Describe] = describe
    handlers[Register] = register
    for kind, handler in handlers.items():
        app.add_route(kind.path, endpoint(handler), methods=[kind.method], name=kind.__name__)
    app.add_route("/openapi.json", endpoint(lambda *_: openapi(tuple(handlers))), methods=["GET"])
    return app


def _key(message: Message) -> str:
    key = message.headers.get(KEY_HEADER, "")
    if not (0 < len(key) <= MAX_KEY and key.isascii()):
        advice = f"Send one of up to {MAX_KEY} ASCII characters, and the same one when you retry."
        raise TownRefusal("invalid_key", f"A change needs an {KEY_HEADER.title()} header. {advice}", 400)
    return key
