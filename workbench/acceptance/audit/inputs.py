"""Making values: from a schema, by varying one, and by shrinking one. The real schema has the last word on each."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any

TEXTS = [
    "",
    " ",
    "a",
    "0",
    "-1",
    "a b",
    "a,b",
    "a\nb",
    "a\r\n",
    '"',
    "\\",
    "é",
    "😀",
    "__proto__",
    "constructor",
    "null",
    "x" * 300,
]
NUMBERS = [0, 1, -1, 2, 7, 10, 100, 1000, 0.5, -0.25, 1e9]
FORMATS = {
    "date": ["2024-02-29", "1999-12-31"],
    "date-time": ["2024-02-29T23:59:59Z", "1970-01-01T00:00:00+14:00"],
    "email": ["a@example.com"],
    "uri": ["https://example.com/a?b=c"],
    "uuid": ["00000000-0000-4000-8000-000000000000"],
}
KINDS = ["null", "boolean", "integer", "number", "string", "array", "object"]
MAX_DEPTH = 5
MAX_ITEMS = 50


class Inputs:
    def __init__(self, schema: Any, known: list[Any], chance: Random) -> None:
        """`known` holds the leaves of the cases' inputs, which fit patterns that random text would not."""
        self._root = schema
        self._chance = chance
        self._texts = TEXTS + [leaf for leaf in known if isinstance(leaf, str)][:200]

    def made(self) -> Any:
        return self._of(self._root, 0)

    def _of(self, schema: Any, depth: int) -> Any:
        pick, schema = self._chance.choice, schema if isinstance(schema, dict) else {}
        if depth > 2 * MAX_DEPTH:
            return None
        if parts := [
            *schema.get("allOf", []),
            *filter(None, [self._target(schema)]),
            *(pick(schema[key]) for key in ("anyOf", "oneOf") if key in schema),
        ]:
            merged = {key: value for key, value in schema.items() if key not in ("allOf", "anyOf", "oneOf", "$ref")}
            for part in (part for part in parts if isinstance(part, dict)):
                merged |= part | (
                    {"properties": merged["properties"] | part.get("properties", {})} if "properties" in merged else {}
                )
            return self._of(merged, depth + 1)
        if "const" in schema or schema.get("enum"):
            return pick(schema.get("enum") or [schema["const"]])
        kinds = schema.get("type") or ("object" if "properties" in schema else KINDS[: 5 if depth > 1 else 7])
        return self._of_kind(kinds if isinstance(kinds, str) else pick(kinds), schema, depth)

    def _target(self, schema: dict[str, Any]) -> Any:
        target = self._root if "$ref" in schema else None
        for step in schema.get("$ref", "").split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        return target

    def _of_kind(self, kind: str, schema: dict[str, Any], depth: int) -> Any:
        chance, pick = self._chance, self._chance.choice
        if kind == "string":
            text = pick(FORMATS.get(schema.get("format", ""), self._texts)) + (
                pick(self._texts) if chance.random() < 0.3 else ""
            )
            return text[: int(schema.get("maxLength", len(text)))].ljust(
                min(int(schema.get("minLength", 0)), 10_000), "a"
            )
        if kind in ("integer", "number"):
            edges = [
                schema[key] + step
                for key in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
                if key in schema
                for step in (-1, 0, 1)
            ]
            low = schema.get("minimum", schema.get("exclusiveMinimum", min([0, *edges]) - 1000))
            high = schema.get("maximum", schema.get("exclusiveMaximum", max([0, *edges]) + 1000))
            between = round(chance.uniform(max(low, -1e15), min(high, 1e15)), 2)
            number = between if chance.random() < 0.3 else pick([*NUMBERS, *edges])
            return math.floor(number) if kind == "integer" else number
        if kind == "array":
            count = min(max(pick([0, 1, 1, 2, 3, 5]) * (depth < MAX_DEPTH), int(schema.get("minItems", 0))), MAX_ITEMS)
            items = [*schema.get("prefixItems", []), *[schema.get("items")] * count]
            return [self._of(shape, depth + 1) for shape in items[:count]]
        if kind == "object":
            required = schema.get("required", [])
            shapes = {
                key: shape
                for key, shape in schema.get("properties", {}).items()
                if key in required or (depth < MAX_DEPTH and chance.random() < 0.6)
            }
            if "properties" not in schema and (extra := schema.get("additionalProperties", True)):
                shapes = dict.fromkeys(chance.sample(TEXTS, pick([0, 1, 2])), extra)
            return {key: self._of(shape, depth + 1) for key, shape in (dict.fromkeys(required) | shapes).items()}
        return None if kind == "null" else pick([True, False])

    def varied(self, value: Any, keep_keys: bool = False) -> Any:
        """A copy that differs in one place."""
        chance, pick = self._chance, self._chance.choice
        if isinstance(value, dict) and value:
            key = pick(list(value))
            rest = {name: item for name, item in value.items() if name != key}
            return (
                rest if chance.random() < 0.15 and not keep_keys else rest | {key: self.varied(value[key], keep_keys)}
            )
        if isinstance(value, list) and value:
            at = chance.randrange(len(value))
            middle = pick([[], [value[at]] * 2, *[[self.varied(value[at], keep_keys)]] * 2])
            return pick([[], value[::-1]]) if chance.random() < 0.2 else [*value[:at], *middle, *value[at + 1 :]]
        if isinstance(value, str):
            at = chance.randint(0, len(value))
            return pick(
                [value[:at], value[at:], value.upper(), value[:at] + pick(TEXTS) + value[at:], pick(self._texts)]
            )
        if type(value) in (int, float):
            return pick([value + 1, value - 1, -value, value * 10, value / 2, pick(NUMBERS)])
        return not value if isinstance(value, bool) else value if keep_keys else self._of({}, 0)


def smaller(value: Any, keep_keys: bool = False) -> Iterator[Any]:
    """Simpler values, the boldest first."""
    if isinstance(value, dict):
        yield from ({name: item for name, item in value.items() if name != key} for key in value if not keep_keys)
        yield from (value | {key: simpler} for key in value for simpler in smaller(value[key], keep_keys))
    elif isinstance(value, list | str) and value:
        half = len(value) // 2
        yield from (value[:0], *([value[:half], value[half:]] if half else []))
        yield from (value[:at] + value[at + 1 :] for at in range(min(len(value), MAX_ITEMS)))  # type: ignore[operator]
        for at, item in enumerate(value if isinstance(value, list) else []):
            yield from ([*value[:at], simpler, *value[at + 1 :]] for simpler in smaller(item, keep_keys))
    elif type(value) in (int, float) and value:
        yield from (
            number
            for number in (0, int(value / 2), math.trunc(value - math.copysign(1, value)))
            if abs(number) < abs(value)
        )
