"""The host.d.ts of a routine's folder: the host's own methods, and a typed `call` for each provider's capabilities."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from workbench.capabilities import registry
from workbench.routines.compiler.typings import declarations

HOST = Path(__file__).parents[1] / "host.d.ts"


def host_types() -> str:
    inputs = []
    calls = []
    for provider in registry.all_providers():
        for name, capability in provider.capabilities.items():
            if name.endswith(".*"):
                continue
            type_name = re.sub(r"[\W_]", "", name.title())  # http.request takes an HttpRequest
            inputs += declarations(type_name, _schema(capability.input))
            generic = "<Value = any>" if re.search(r"\bValue\b", capability.result) else ""
            calls.append(f'  call{generic}(name: "{name}", input: {type_name}): Promise<{capability.result}>;\n')
    # TypeScript merges this interface with the first, and tries its methods before the first one's.
    return "\n\n".join([HOST.read_text("utf-8").rstrip(), *inputs, f"interface Host {{\n{''.join(calls)}}}\n"])


def _schema(input_type: type[Struct]) -> dict[str, object]:
    """The Struct's JSON Schema, with its own definition at the top in place of a reference to it."""
    definitions = msgspec.json.schema(input_type)["$defs"]
    return {**definitions[input_type.__name__], "$defs": definitions}
