"""The tools that an agent is shown: the operations, and one for each active routine."""

import re
from typing import Any

from mcp.types import Tool, ToolAnnotations

from workbench.bench import Workbench
from workbench.errors import Refusal
from workbench.operations.catalog import Listed
from workbench.remote.requests import REQUESTS
from workbench.remote.shapes import request_schema, summary
from workbench.values import digest, short

FOR_AGENTS = {name: kind for name, kind in REQUESTS.items() if kind.scope != "admin"}
MAX_NAME = 48  # many clients allow 64 characters, and put the server's name in front
OPERATION_TOOLS = [
    Tool(
        name=name,
        description=summary(kind),
        input_schema=request_schema(kind) | ({"required": ["name", "expected_version"]} if name == "run" else {}),
        annotations=ToolAnnotations(read_only_hint=kind.reads_only),
    )
    for name, kind in FOR_AGENTS.items()
]


def tool_name(routine: str) -> str:
    name = f"run_{routine}"
    if re.fullmatch(rf"[\w-]{{1,{MAX_NAME}}}", name):
        return name
    return f"{name.replace('.', '_')[: MAX_NAME - 7]}_{digest(routine.encode())[:6]}"


def runnable(bench: Workbench) -> dict[str, Listed]:
    """By tool name."""
    return {tool_name(one.name): one for one in bench.list().routines if one.version and not one.paused}


def routine_tool(bench: Workbench, routine: Listed) -> Tool:
    if not (hint := bench.show(routine.name).hint):
        raise Refusal("not_active", f"{routine.name} was undone meanwhile. List the tools again.")
    contract, schema = hint.contract, hint.contract.input_schema
    properties = {
        "input": _rerooted(schema) if isinstance(schema, dict) else {},
        "expected_version": {"type": "string", "description": f"Give {short(hint.expected_version)}."},
    }
    calls = f" It calls {', '.join(contract.capabilities)}." if contract.capabilities else ""
    return Tool(
        name=tool_name(routine.name),
        description=f"{contract.description}{calls}",
        input_schema={
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        },
    )


def _rerooted(schema: Any) -> Any:
    """The schema now lies under `input`, and its references must follow it."""
    if isinstance(schema, list):
        return list(map(_rerooted, schema))
    if not isinstance(schema, dict) or isinstance(schema.get("$id"), str):
        return schema
    return {
        key: re.sub("^#(?=/|$)", "#/properties/input", value)
        if key == "$ref" and isinstance(value, str)
        else _rerooted(value)
        for key, value in schema.items()
    }
