"""A town's OpenAPI document, made from the protocol's classes when it is first asked for."""

from functools import cache
from typing import Any

from pydantic.json_schema import models_json_schema

from engine.protocol.messages import KEY_HEADER, MAX_KEY, PROTOCOL, Command, Query, Request
from engine.protocol.proofs import CERTIFICATE_HEADER
from engine.protocol.town import Describe, Register
from workbench.base.json_values import encode

_TEXT = {"type": "string"}
_KEY = {
    "name": KEY_HEADER.title(),
    "in": "header",
    "required": True,
    "description": "The same request under the same key gets the same receipt, and changes nothing.",
    "schema": _TEXT | {"minLength": 1, "maxLength": MAX_KEY},
}
_SCHEMES = {
    "token": {"type": "http", "scheme": "bearer", "description": "A person's, from `python -m engine token`."},
    "signature": {
        "type": "apiKey",
        "in": "header",
        "name": CERTIFICATE_HEADER.title(),
        "description": "A resident's certificate, with an RFC 9421 signature as `resident.client.TownClient` makes it.",
    },
}


@cache
def openapi(kinds: tuple[type[Request[Any]], ...]) -> str:
    models = [*kinds, *(kind.answer_type() for kind in kinds)]
    references, definitions = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )
    paths: dict[str, dict[str, Any]] = {}
    for kind in kinds:
        operation = _operation(kind, references[kind, "validation"], references[kind.answer_type(), "validation"])
        paths.setdefault(kind.path, {})[kind.method.lower()] = operation
    document = {
        "openapi": "3.1.0",
        "info": {"title": "A Routine Workbench town", "version": str(PROTOCOL)},
        "paths": paths,
        "components": {"schemas": definitions["$defs"], "securitySchemes": _SCHEMES},
    }
    return encode(document).decode()


def _operation(kind: type[Request[Any]], asked: Any, answer: Any) -> dict[str, Any]:
    schema = kind.model_json_schema()
    offered = kind.capability and f"Only where GET /town lists `{kind.capability}`."
    operation: dict[str, Any] = {
        "operationId": kind.__name__,
        "description": " ".join(filter(None, [schema.get("description"), offered])),
        "security": [] if kind in (Describe, Register) else [{scheme: []} for scheme in _SCHEMES],
    }
    if issubclass(kind, Query):
        operation["parameters"] = [
            {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": field}
            for name, field in schema["properties"].items()
        ]
    else:
        operation["requestBody"] = _json(asked, "The request") | {"required": True}
    if issubclass(kind, Command):
        operation["parameters"], answer = [_KEY], _object(key=_TEXT, at=_TEXT, result=answer)
    refusal = _json(_object(error=_object(code=_TEXT, message=_TEXT)), "It was refused, and nothing changed")
    return operation | {"responses": {"200": _json(answer, "It was carried out"), "default": refusal}}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _json(schema: Any, description: str) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
