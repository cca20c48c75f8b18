"""Putting into words what msgspec finds wrong with the shape of a task."""

import re
from typing import get_args

from workbench.fixtures import calls
from workbench.routines.task import DEFAULT_LIMITS, Case, Contract, Expected, Origin, Status

CHOICES = {
    "": ("contract", "evaluation", "cases"),
    "contract": Contract.__struct_fields__,
    "limits": DEFAULT_LIMITS.__struct_fields__,
    "evaluation": get_args(calls.Mode),
    "cases": Case.__struct_fields__,
    "origin": get_args(Origin),
    "calls": calls.Call.__struct_fields__,
    "error": calls.CallError.__struct_fields__,
    "expected": Expected.__struct_fields__,
    "status": get_args(Status),
}
KINDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "empty",
}


def misshapen(message: str) -> str:
    """The place, the fault and the next step, from a ValidationError's message."""
    fault, _, place = message.removesuffix("`").rpartition(" - at `") if " - at `$" in message else (message, "", "$")
    if fault == "Invalid enum value 'error'":
        return f"{place} is `error`. No case can expect that: have the routine call host.fail, and expect `failed`."
    choices = CHOICES.get(re.sub(r"^.*[$.]|\[\d+\]$", "", place))
    place, advice = "it" if place == "$" else place, f"It takes {', '.join(choices)}." if choices else "Correct it."
    if types := re.fullmatch(r"Expected `([\w |]+)`, got `(\w+)`", fault):
        wanted = " or ".join(KINDS.get(kind, kind) for kind in types[1].split(" | ") if kind != "null")
        if wanted == "text" and types[2] in ("int", "float", "bool") and not choices:
            advice = "Put it in quotes."
        if place.endswith("_schema"):
            wanted, advice = "a JSON Schema", 'Write one such as {"type": "string"}, or {} for any value.'
        return f"{place} is {KINDS.get(types[2], types[2])}, and must be {wanted}. {advice}"
    if field := re.fullmatch(r"Object (missing required|contains unknown) field (`.*`)", fault, re.DOTALL):
        return f"{place} {'needs' if field[1] == 'missing required' else 'cannot have'} {field[2]}. {advice}"
    if fault.startswith("Invalid enum value "):
        return f"{place} cannot be {fault.removeprefix('Invalid enum value ')}. {advice}"
    return f"{place}: {fault}. {advice}"
