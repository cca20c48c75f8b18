"""`python -m resident.typings`: writes the verbs' TypeScript types and the bundled effectors' input schemas.

Both come from the request classes in engine/protocol/. Run it after you add a verb or change its fields.
"""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from resident.effectors import REQUESTS, VERBS
from workbench.base.documents import parse_document
from workbench.routines.compiler.typings import declarations

PACKAGE = Path(__file__).parent
# The types come last in their file, because a version's ID includes the line numbers of the code that it imports.
_TYPES_START = "// `python -m resident.typings` writes the rest of this file"
_TYPES_COMMENT = "/** The town's requests, and their inputs. docs/town.md gives their results and refusals. */"
_SCHEMA_START = "  input_schema:  # generated\n"
_SCHEMA = re.compile(rf"^{_SCHEMA_START}(?:    .*\n)*", re.MULTILINE)


def generated() -> dict[Path, str]:
    """The text that each file should have."""
    module = PACKAGE / "modules" / "resident.ts"
    files = {module: _with_types(module.read_text("utf-8"))}
    for file in sorted(PACKAGE.glob("routines/*/task.yaml")):
        text = file.read_text("utf-8")
        if _SCHEMA.search(text):
            files[file] = _with_schema(file, text)
    return files


def _with_types(source: str) -> str:
    code = source[: source.index("\n", source.index(_TYPES_START))]
    lines = [code, "", _TYPES_COMMENT, "export interface Verbs {"]
    for verb, kind in VERBS.items():
        fields, required = _fields(kind.model_json_schema())
        schema = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
        lines.append(f"  {json.dumps(verb)}: {_typescript(schema)}")
    return "\n".join([*lines, "}", ""])


def _typescript(schema: dict[str, Any]) -> str:
    """The type that `workbench types` would give an input with this schema, on one line."""
    [declaration] = declarations("Input", schema)
    return " ".join(declaration.removeprefix("type Input = ").split()).replace("; }", " }")


def _with_schema(file: Path, task: str) -> str:
    """An effector with several verbs takes the one to use as `how`. Its verbs must have the same fields."""
    names = parse_document(task, file, "invalid_task", 1)["contract"].get("capabilities")
    if not names or not REQUESTS.keys() >= set(names):
        raise SystemExit(f"{file}: `capabilities` must list only world.VERB. Set `verb` on the request's class first.")
    kinds = [REQUESTS[name] for name in names]
    fields, required = _fields(kinds[0].model_json_schema())
    fields.pop("session", None)
    if len(kinds) > 1:
        fields = {"how": {"enum": [kind.verb for kind in kinds]}} | fields
        required = ["how", *required]
    lines = ["type: object"]
    if fields:
        lines.append(f"properties: {_on_one_line(fields)}")
    if required:
        lines.append(f"required: {_on_one_line(required)}")
    lines.append("additionalProperties: false")
    block = _SCHEMA_START + "".join(f"    {line}\n" for line in lines)
    return _SCHEMA.sub(lambda _: block, task)


def _fields(request: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Each field's schema, and the names of the required ones. `session` is optional, because a host supplies it."""
    fields = {name: _shape(field, request.get("$defs", {})) for name, field in request["properties"].items()}
    return fields, [name for name in request.get("required", []) if name != "session"]


def _shape(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """The schema without titles and limits, which a model would be sent in every turn. The town checks the limits."""
    if "$ref" in schema:
        return _shape(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        options = [_shape(option, definitions) for option in schema["anyOf"] if option.get("type") != "null"]
        return options[0] if len(options) == 1 else {"anyOf": options}
    shape: dict[str, Any] = {key: schema[key] for key in ("type", "enum", "const", "required") if key in schema}
    if "items" in schema:
        shape["items"] = _shape(schema["items"], definitions)
    if "properties" in schema:
        shape["properties"] = {name: _shape(field, definitions) for name, field in schema["properties"].items()}
    return shape


def _on_one_line(value: object) -> str:
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=10_000).strip()


def main() -> None:
    for file, text in generated().items():
        if text != file.read_text("utf-8"):
            file.write_text(text, "utf-8")
            print(f"Wrote {file.relative_to(PACKAGE.parent)}")


if __name__ == "__main__":
    main()
