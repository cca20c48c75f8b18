"""TypeScript types for a contract's schemas, for the editor. A type may allow more than its schema, never less."""

import json
import re
from typing import Any
from urllib.parse import unquote

from workbench.routines.task import Contract

PLAIN = {"string": "string", "number": "number", "integer": "number", "boolean": "boolean", "null": "null"}


def typings(contract: Contract) -> str:
    """The text of a file that exports the types `Input` and `Output`."""
    types = declarations("Input", contract.input_schema) + declarations("Output", contract.output_schema)
    exports = [f"export {declaration}" for declaration in types]
    return "\n\n".join(["// Written by `workbench types` from the task's schemas.", *exports]) + "\n"


def declarations(name: str, schema: Any) -> list[str]:
    """`type NAME = ...;`, and one more with a number after the name for each part that the schema refers to."""
    translator = _Translator(name, schema)
    found = []
    for pointer in translator.pointers:  # it grows as references are met
        found.append(f"type {translator.name_of(pointer)} = {translator.type_of(translator.at(pointer), '')};")
    return found


class _Translator:
    def __init__(self, name: str, root: Any) -> None:
        self.name = name
        self.root = root
        self.pointers = ["#"]

    def name_of(self, pointer: str) -> str:
        if pointer not in self.pointers:
            self.pointers.append(pointer)
        return f"{self.name}{self.pointers.index(pointer) or ''}"

    def at(self, pointer: str) -> Any:
        schema = self.root
        for step in pointer.split("/")[1:]:
            if not isinstance(schema, dict):
                return True
            schema = schema.get(unquote(step).replace("~1", "/").replace("~0", "~"), True)
        return schema

    def type_of(self, schema: Any, indent: str) -> str:
        if not isinstance(schema, dict):
            return "any" if schema else "never"
        if "const" in schema:
            return json.dumps(schema["const"])
        if schema.get("enum"):
            return " | ".join(json.dumps(value) for value in schema["enum"])
        kinds = schema.get("type") or (["object"] if "properties" in schema else [])
        if isinstance(kinds, str):
            kinds = [kinds]
        unions = [[self._of_kind(kind, schema, indent) for kind in kinds]]
        unions += [[self.type_of(option, indent) for option in schema.get(key, [])] for key in ("anyOf", "oneOf")]
        unions += [[self.type_of(part, indent)] for part in schema.get("allOf", [])]
        if re.match("#(/|$)", schema.get("$ref", "")):
            unions.append([self.name_of(schema["$ref"])])
        parts = [" | ".join(dict.fromkeys(union)) for union in unions if union and "any" not in union]
        if len(parts) > 1:
            return " & ".join(f"({part})" for part in parts)
        return parts[0] if parts else "any"

    def _of_kind(self, kind: str, schema: dict[str, Any], indent: str) -> str:
        if kind == "array":
            items = True if "prefixItems" in schema else schema.get("items", True)  # the schema True allows any value
            return f"Array<{self.type_of(items, indent)}>"
        if kind != "object":
            return PLAIN[kind]
        properties = dict.fromkeys(schema.get("required", []), True) | schema.get("properties", {})
        if not properties:
            values = True if "patternProperties" in schema else schema.get("additionalProperties", True)
            return f"{{ [key: string]: {self.type_of(values, indent)} }}"
        lines = ["{"]
        for key, value in properties.items():
            if isinstance(value, dict) and "description" in value:
                comment = " ".join(str(value["description"]).split()).replace("*/", "* /")
                lines.append(f"{indent}  /** {comment} */")
            label = key if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else json.dumps(key)
            if key not in schema.get("required", []):
                label += "?"
            lines.append(f"{indent}  {label}: {self.type_of(value, indent + '  ')};")
        return "\n".join([*lines, f"{indent}}}"])
