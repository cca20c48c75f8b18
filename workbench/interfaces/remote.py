"""The operations as HTTP and MCP offer them: a request type made from each signature, and the wording of refusals."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from workbench.base.json_values import NotJson, canonical, encode, preview
from workbench.errors import Refusal, WorkbenchError
from workbench.operations.registry import REMOTE, SCOPES, Operation, RemoteAs, all_operations


class RemoteOperation:
    """An operation with the types of its request and its result, which are read from its signature."""

    def __init__(self, declared: Operation) -> None:
        self.name = str(declared.remote)
        self.function = declared.function
        self.scope = declared.scope
        self.reads_only = declared.reads_only
        signature = inspect.signature(self.function, eval_str=True)
        self._fields = dict(_remote_fields(self.name, signature))  # by the parameter's name in Python
        self.request = msgspec.defstruct(
            f"{self.name.title().replace('_', '')}Request",
            [(field.name, field.kind, field.default) for field in self._fields.values()],
            kw_only=True,
            forbid_unknown_fields=True,
        )
        self.result = signature.return_annotation

    def summary(self) -> str:
        """The first paragraph of the docstring, with the names that remote callers use."""
        text = (inspect.getdoc(self.function) or "").partition("\n\n")[0]
        for parameter, field in self._fields.items():
            text = text.replace(f"`{parameter}`", f"`{field.name}`")
        return " ".join(text.split())

    def request_schema(self) -> dict[str, Any]:
        """The request's JSON Schema, self-contained and with the object at the top, as MCP clients need it."""
        definitions = msgspec.json.schema(self.request)["$defs"]
        schema: dict[str, Any] = definitions.pop(self.request.__name__)
        del schema["title"]
        if definitions:
            schema["$defs"] = definitions
        return schema

    def parse(self, given: Any) -> dict[str, Any]:
        """The keyword arguments for `function`, from a request. Raises Refusal if the request is invalid."""
        try:
            request = msgspec.convert(given, self.request)
            for key, value in given.items():
                # Inputs, tasks and sources are checked by their own operations, which have codes for them.
                if isinstance(value, str) and key not in ("input", "source"):
                    canonical({key: value})
        except (msgspec.ValidationError, NotJson, UnicodeError) as error:
            advice = f"It takes {', '.join(self.request.__struct_fields__) or 'nothing'}."
            raise Refusal("invalid_input", f"The arguments of {self.name} are wrong: {error}. {advice}") from None
        return {parameter: getattr(request, field.name) for parameter, field in self._fields.items()}


def _remote_fields(operation: str, signature: inspect.Signature) -> Iterator[tuple[str, RemoteAs]]:
    _space, *parameters = signature.parameters.values()
    for parameter in parameters:
        if field := _field_of(parameter):
            if "pathlib." in repr(field.kind):
                raise TypeError(f"{operation}: a remote caller must not name a path. Leave `{parameter.name}` local.")
            yield parameter.name, field
        elif parameter.default is parameter.empty:
            raise TypeError(f"{operation}: `{parameter.name}` is local. Give it a default, or mark it as Remote.")


def _field_of(parameter: inspect.Parameter) -> RemoteAs | None:
    for mark in getattr(parameter.annotation, "__metadata__", ()):
        if isinstance(mark, RemoteAs):
            return mark
        if mark == REMOTE:
            default = msgspec.NODEFAULT if parameter.default is parameter.empty else parameter.default
            return RemoteAs(parameter.name, parameter.annotation, default)
    return None


def _remote_operations() -> dict[str, RemoteOperation]:
    found = [RemoteOperation(declared) for declared in all_operations().values() if declared.remote]
    found.sort(key=lambda one: (SCOPES.index(one.scope), one.name))
    return {one.name: one for one in found}


OPERATIONS = _remote_operations()
# In a refusal's advice, a command that has no remote operation stays as it is, for a person to run.
# So do `record` and `freeze`, since the remote operations of those names do something else.
COMMAND = re.compile(rf"`workbench ({'|'.join(OPERATIONS.keys() - {'record', 'freeze'})})\b[^`]*`")


def _as_field(name: str, value: Any) -> str:
    return f"{preview('expected_version' if name == 'expect' else name)}: {preview(value)}"


def error_json(error: WorkbenchError) -> bytes:
    """An error as JSON. Its advice names remote operations and fields, in place of commands and options."""
    message = error.worded(_as_field).replace("`workbench history NAME`", "`runs`")
    return encode(error.document(COMMAND.sub(r"`\1`", message)))
