"""POST /api/OPERATION, with the arguments as JSON and the answer that --json would print."""

from collections.abc import Awaitable, Callable
from functools import cache
from importlib.metadata import version
from typing import Any, get_type_hints

import msgspec
from fastapi import FastAPI, Request, Response

from workbench.documents import parse_json
from workbench.errors import WorkbenchError
from workbench.operations.tokens import Scope
from workbench.remote import requests
from workbench.remote.refusals import error_json
from workbench.remote.requests import REQUESTS
from workbench.remote.shapes import parse_request, summary
from workbench.values import encode
from workbench.web.gate import Gate, body_of, status_of

Endpoint = Callable[[Request], Awaitable[Response]]
HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}


class Problem(msgspec.Struct):
    code: str
    message: str


class Refused(msgspec.Struct):
    error: Problem


def add_api(app: FastAPI, gate: Gate) -> None:
    for name, kind in REQUESTS.items():
        app.add_route(f"/api/{name}", _endpoint(gate, kind.scope, kind), methods=["POST"])
    app.add_route("/openapi.json", _endpoint(gate, "run", None))


def _endpoint(gate: Gate, scope: Scope, kind: type[requests.Request] | None) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        try:
            gate.check_address(request)
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            bench = gate.admit(token if scheme.lower() == "bearer" else "", scope)
            if kind is None:
                return Response(openapi(), media_type="application/json")
            body = await body_of(request)

            def work() -> bytes:
                return encode(parse_request(kind, parse_json(body or "{}", "invalid_input", "The request"))(bench))

            return Response(await gate.perform(work, kind is requests.Run), media_type="application/json")
        except WorkbenchError as error:
            return refusal(error)

    return endpoint


def refusal(error: WorkbenchError, status: int | None = None) -> Response:
    status = status or status_of(error)
    return Response(error_json(error), status, HEADERS.get(status), "application/json")


@cache
def openapi() -> bytes:
    kinds = list(REQUESTS.values())
    types = [Refused, *kinds, *(get_type_hints(kind.__call__)["return"] for kind in kinds)]
    (refused, *schemas), components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")

    def as_json(schema: Any, description: str) -> dict[str, Any]:
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    paths = {
        f"/api/{kind.operation}": {
            "post": {
                "operationId": kind.operation,
                "description": f"{summary(kind)} Scope: {kind.scope}.",
                "requestBody": as_json(asked, "The arguments"),
                "responses": {
                    "200": as_json(answer, "It was carried out"),
                    "default": as_json(refused, "It was refused, or the host failed"),
                },
            }
        }
        for kind, asked, answer in zip(kinds, schemas[: len(kinds)], schemas[len(kinds) :], strict=True)
    }
    return encode(
        {
            "openapi": "3.1.0",
            "info": {"title": "Routine Workbench", "version": version("routine-workbench")},
            "paths": paths,
            "security": [{"token": []}],
            "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        }
    )
