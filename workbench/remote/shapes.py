"""Checking a remote request, and describing one."""

import inspect
from typing import Any, TypeVar

import msgspec

from workbench.errors import Refusal
from workbench.remote.requests import Request
from workbench.values import NotJson, canonical

R = TypeVar("R", bound=Request)


def parse_request(kind: type[R], arguments: Any) -> R:
    try:
        request = msgspec.convert(arguments, kind)
        # Inputs, tasks and sources are checked by their own operations, which have codes for them.
        canonical(
            {
                key: value
                for key, value in arguments.items()
                if isinstance(value, str) and key not in ("input", "source")
            }
        )
    except (msgspec.ValidationError, NotJson, UnicodeError) as error:
        advice = f"It takes {', '.join(kind.__struct_fields__) or 'nothing'}."
        raise Refusal("invalid_input", f"The arguments of {kind.operation} are wrong: {error}. {advice}") from None
    return request


def summary(kind: type[Request]) -> str:
    return " ".join((inspect.getdoc(kind) or "").split())


def request_schema(kind: type[Request]) -> dict[str, Any]:
    """Self-contained, with the object at the top, as MCP clients need it."""
    definitions = msgspec.json.schema(kind)["$defs"]
    schema: dict[str, Any] = {
        key: value for key, value in definitions.pop(kind.__name__).items() if key not in ("title", "description")
    }
    return schema | ({"$defs": definitions} if definitions else {})
