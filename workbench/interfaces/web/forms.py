"""Making a form from an input schema, and reading the input from a submitted form."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from workbench.base.documents import parse_json, unix_lines
from workbench.base.json_values import encode, parse_number

WHOLE = "input"  # the ID of a field that holds the whole input
CONTROLS = {"string": "text", "integer": "number", "number": "number"}  # by the schema's type


class Field(NamedTuple):
    id: str
    key: str | None  # None for the whole input
    control: str  # text, number, choice or json
    required: bool
    hint: str
    choices: list[tuple[str, str]]  # each as JSON, and as it is shown


def fields(schema: Any) -> list[Field]:
    """One field for each property of an object, the required ones first. Any other input gets a single field."""
    schema = schema if isinstance(schema, dict) else {}
    properties = schema.get("properties") or {}
    required = schema.get("required", [])
    if schema.get("type", "object") != "object" or not properties or not set(required) <= properties.keys():
        return [_field(WHOLE, None, schema, True)]
    keys = sorted(properties, key=lambda key: key not in required)
    return [_field(f"field-{number}", key, properties[key], key in required) for number, key in enumerate(keys)]


def _field(id: str, key: str | None, schema: Any, required: bool) -> Field:
    schema = schema if isinstance(schema, dict) else {}
    kind = str(schema.get("type"))
    values = schema.get("enum") or []
    if kind == "boolean" and not values:
        values = [True, False]
    control = "choice" if values else CONTROLS.get(kind, "json")
    hints = []
    if schema.get("description"):
        hints.append(schema["description"])
    if control == "json":
        hints.append("As JSON.")
    if "default" in schema:
        hints.append(f"Default: {encode(schema['default']).decode()}")
    return Field(id, key, control, required, " ".join(hints), [_choice(value) for value in values])


def _choice(value: Any) -> tuple[str, str]:
    text = encode(value).decode()
    label = value if isinstance(value, str) and value.strip() else text
    return text, label


def input_from(schema: Any, form: Mapping[str, str]) -> Any:
    """The input that a submitted form gives. An optional field that is empty is left out."""
    shown = fields(schema)
    values = {}
    for field in shown:
        text = form.get(field.id, "")
        if text or (field.required and field.control == "text"):
            values[field.key] = _value(field, text)
    if shown[0].key is None:
        return values.get(None)
    return values


def _value(field: Field, text: str) -> Any:
    if field.control == "number":
        with suppress(ValueError):  # a browser sends it as it was typed, and .5 and 007 are not JSON
            return parse_number(text)
    if field.control == "text":
        return unix_lines(text)
    return parse_json(text, "invalid_input", field.key or "The input")


def optional_json(text: str | None, key: str, what: str) -> dict[str, Any]:
    """A field's JSON as {key: value}, or {} if the field is empty. A refusal calls the field `what`."""
    if not text or not text.strip():
        return {}
    return {key: parse_json(text, "invalid_input", what)}
