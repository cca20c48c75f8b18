"""JSON Schema 2020-12, with formats checked, no outside reference, and patterns that match in linear time."""

from typing import Any, NoReturn

import jsonschema_rs

from workbench.values import json_path, preview


class BadSchema(ValueError):
    pass


def _refuse_reference(uri: str) -> NoReturn:
    raise ValueError("a schema cannot refer to anything outside itself")


class Schema:
    def __init__(self, schema: dict[str, Any] | bool) -> None:
        """Raises BadSchema."""
        try:
            self._validator = jsonschema_rs.Draft202012Validator(
                schema,
                validate_formats=True,
                retriever=_refuse_reference,
                pattern_options=jsonschema_rs.RegexOptions(),
                mask="the value",
            )
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            where = json_path("", getattr(error, "instance_path", []))
            raise BadSchema(f"{where} is not valid: {str(error).splitlines()[0]}") from None

    def problem(self, value: Any, root: str) -> str | None:
        """The first way in which `value` breaks the schema."""
        if self._validator.is_valid(value):
            return None
        try:
            self._validator.validate(value)
        except jsonschema_rs.ValidationError as error:
            message = error.message.replace("the value", preview(error.instance, 60), 1)
            return f"{json_path(root, error.instance_path)}: {message[:500]}"
        return None
