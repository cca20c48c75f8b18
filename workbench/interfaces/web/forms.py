"""A form made from an input schema, and reading it back."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from workbench.base.documents import parse_json, unix_lines
from workbench.base.json_values import encode, parse_number

WHOLE = "input"


class Field(NamedTuple):
    id: str
    key: str | None  # None for the whole input
    control: str  # text, number, choice or json
    required: bool
    hint: str
    choices: list[tuple[str, str]]  # each as JSON, and as it is shown


def fields(schema: Any) -> list[Field]:
    schema = schema if isinstance(schema, dict) else {}
    properties, required = schema.get("properties") or {}, schema.get("required", [])
    if schema.get("type", "object") != "object" or not properties or not set(required) <= properties.keys():
        return [_field(WHOLE, None, schema, True)]
    keys = sorted(properties, key=lambda key: key not in required)
    return [_field(f"field-{number}", key, properties[key], key in required) for number, key in enumerate(keys)]


def _field(id: str, key: str | None, schema: Any, required: bool) -> Field:
    schema = schema if isinstance(schema, dict) else {}
    kind = str(schema.get("type"))
    values = schema.get("enum") or ([True, False] if kind == "boolean" else [])
    control = "choice" if values else {"string": "text", "integer": "number", "number": "number"}.get(kind, "json")
    default = f"Default: {encode(schema['default']).decode()}" if "default" in schema else ""
    hint = " ".join(filter(None, [schema.get("description"), "As JSON." * (control == "json"), default]))
    choices = [
        (text := encode(value).decode(), value if isinstance(value, str) and value.strip() else text)
        for value in values
    ]
    return Field(id, key, control, required, hint, choices)


def input_from(schema: Any, form: Mapping[str, str]) -> Any:
    """An optional field that is left empty is left out."""
    values = {}
    for field in fields(schema):
        if (text := form.get(field.id, "")) or (field.required and field.control == "text"):
            values[field.key] = _value(field, text)
    return values.get(None) if fields(schema)[0].key is None else values


def _value(field: Field, text: str) -> Any:
    if field.control == "number":
        with suppress(ValueError):  # a browser sends it as it was typed, and .5 and 007 are not JSON
            return parse_number(text)
    return unix_lines(text) if field.control == "text" else parse_json(text, "invalid_input", field.key or "The input")


def optional_json(form: Mapping[str, str], name: str, what: str) -> dict[str, Any]:
    """{name: value}, or nothing for an empty field."""
    return {name: parse_json(form[name], "invalid_input", what)} if form.get(name, "").strip() else {}
