"""A town's OpenAPI document, which FastAPI writes when it is first asked for.

The town serves plain Starlette routes, because it must verify a signature over the raw bytes before it reads them, and
because every episode makes a town, and a FastAPI route is slow to make. The routes here only document them.
"""

import warnings
from collections.abc import Callable
from functools import cache
from inspect import cleandoc
from typing import Annotated, Any, Generic

import fastapi
from fastapi.security import APIKeyHeader, HTTPBearer
from pydantic.warnings import UnsupportedFieldAttributeWarning

from engine.protocol.messages import KEY_HEADER, MAX_KEY, PROTOCOL, Answer, Command, Query, Request, Wire
from engine.protocol.proofs import CERTIFICATE_HEADER
from engine.protocol.town import Describe, Register
from workbench.base.json_values import encode

_KEY = fastapi.Header(
    alias=KEY_HEADER.title(),
    min_length=1,
    max_length=MAX_KEY,
    description="The same request under the same key gets the same receipt, and changes nothing.",
)
_CREDENTIALS: list[Callable[..., Any]] = [
    HTTPBearer(scheme_name="token", description="A person's token, from `python -m engine token`."),
    APIKeyHeader(
        name=CERTIFICATE_HEADER.title(),
        scheme_name="signature",
        description="A resident's certificate, with an RFC 9421 signature as `resident.client.TownClient` makes it.",
    ),
]


class Receipt(Wire, Generic[Answer]):
    key: str
    at: str
    result: Answer


class Problem(Wire):
    code: str
    message: str


class Refused(Wire):
    error: Problem


@cache
def openapi(kinds: tuple[type[Request[Any]], ...]) -> str:
    app = fastapi.FastAPI(title="A Routine Workbench town", version=str(PROTOCOL), separate_input_output_schemas=False)
    for kind in kinds:
        answer: Any = kind.answer_type()
        offered = f"Only where GET /town lists `{kind.capability}`." if kind.capability else ""
        app.add_api_route(
            kind.path,
            _signature(kind),
            methods=[kind.method],
            summary=kind.__name__,
            operation_id=kind.__name__,
            description=f"{cleandoc(kind.__doc__ or '')} {offered}".strip(),
            dependencies=[] if kind in (Describe, Register) else [fastapi.Security(one) for one in _CREDENTIALS],
            response_model=Receipt[answer] if issubclass(kind, Command) else answer,
            response_description="It was carried out",
            responses={"default": {"model": Refused, "description": "It was refused, and nothing changed"}},
        )
    # FastAPI hides this warning about its own fields, but not for models like ours, which are built on first use.
    with warnings.catch_warnings(action="ignore", category=UnsupportedFieldAttributeWarning):
        return encode(app.openapi()).decode()


def _signature(kind: Any) -> Callable[..., None]:
    """A function whose parameters tell FastAPI where the request's fields are sent. It is never called."""

    def query(fields: Annotated[kind, fastapi.Query()]) -> None: ...
    def command(body: kind, key: Annotated[str, _KEY]) -> None: ...
    def other(body: kind) -> None: ...

    if issubclass(kind, Query):
        return query
    return command if issubclass(kind, Command) else other
