"""Making values: from a schema, by varying a value, and by shrinking one.

A value may still break the schema, so the caller must check it.
"""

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
SCALAR_KINDS = ["null", "boolean", "integer", "number", "string"]
KINDS = [*SCALAR_KINDS, "array", "object"]
MAX_DEPTH = 5
MAX_ITEMS = 50


class Inputs:
    """A seeded source of values for one schema."""

    def __init__(self, schema: Any, known: list[Any], random: Random) -> None:
        """`known` holds the texts and numbers of the cases' inputs. They fit patterns that random text would not."""
        self._root = schema
        self._random = random
        self._texts = TEXTS + [leaf for leaf in known if isinstance(leaf, str)][:200]

    def generated(self) -> Any:
        return self._of(self._root, 0)

    def _of(self, schema: Any, depth: int) -> Any:
        if depth > 2 * MAX_DEPTH:
            return None
        if not isinstance(schema, dict):
            schema = {}
        pick = self._random.choice
        parts = list(schema.get("allOf", []))
        if target := self._target(schema):
            parts.append(target)
        parts += [pick(schema[key]) for key in ("anyOf", "oneOf") if key in schema]
        if parts:
            return self._of(_merged(schema, parts), depth + 1)
        if "const" in schema or schema.get("enum"):
            return pick(schema.get("enum") or [schema["const"]])
        if schema.get("type"):
            kinds = schema["type"]
        elif "properties" in schema:
            kinds = "object"
        else:
            kinds = SCALAR_KINDS if depth > 1 else KINDS
        return self._of_kind(kinds if isinstance(kinds, str) else pick(kinds), schema, depth)

    def _target(self, schema: dict[str, Any]) -> Any:
        """The schema that `$ref` points to, if there is one."""
        target = self._root if "$ref" in schema else None
        for step in schema.get("$ref", "").split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        return target

    def _of_kind(self, kind: str, schema: dict[str, Any], depth: int) -> Any:
        random, pick = self._random, self._random.choice
        if kind == "string":
            text = pick(FORMATS.get(schema.get("format", ""), self._texts))
            if random.random() < 0.3:
                text += pick(self._texts)
            longest = int(schema.get("maxLength", len(text)))
            shortest = min(int(schema.get("minLength", 0)), 10_000)
            return text[:longest].ljust(shortest, "a")
        if kind in ("integer", "number"):
            edges = [
                schema[key] + step
                for key in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
                if key in schema
                for step in (-1, 0, 1)
            ]
            low = schema.get("minimum", schema.get("exclusiveMinimum", min([0, *edges]) - 1000))
            high = schema.get("maximum", schema.get("exclusiveMaximum", max([0, *edges]) + 1000))
            between = round(random.uniform(max(low, -1e15), min(high, 1e15)), 2)
            number = between if random.random() < 0.3 else pick([*NUMBERS, *edges])
            return math.floor(number) if kind == "integer" else number
        if kind == "array":
            count = pick([0, 1, 1, 2, 3, 5])
            if depth >= MAX_DEPTH:
                count = 0
            count = min(max(count, int(schema.get("minItems", 0))), MAX_ITEMS)
            items = [*schema.get("prefixItems", []), *[schema.get("items")] * count]
            return [self._of(shape, depth + 1) for shape in items[:count]]
        if kind == "object":
            required = schema.get("required", [])
            shapes = {
                key: shape
                for key, shape in schema.get("properties", {}).items()
                if key in required or (depth < MAX_DEPTH and random.random() < 0.6)
            }
            if "properties" not in schema and (extra := schema.get("additionalProperties", True)):
                shapes = dict.fromkeys(random.sample(TEXTS, pick([0, 1, 2])), extra)
            return {key: self._of(shape, depth + 1) for key, shape in (dict.fromkeys(required) | shapes).items()}
        return None if kind == "null" else pick([True, False])

    def varied(self, value: Any, keep_keys: bool = False) -> Any:
        """A copy that differs in one place."""
        random, pick = self._random, self._random.choice
        if isinstance(value, dict) and value:
            key = pick(list(value))
            rest = {name: item for name, item in value.items() if name != key}
            if random.random() < 0.15 and not keep_keys:
                return rest
            return rest | {key: self.varied(value[key], keep_keys)}
        if isinstance(value, list) and value:
            at = random.randrange(len(value))
            changed = self.varied(value[at], keep_keys)
            middle = pick([[], [value[at], value[at]], [changed], [changed]])  # drop, repeat or change one item
            if random.random() < 0.2:
                return pick([[], value[::-1]])
            return [*value[:at], *middle, *value[at + 1 :]]
        if isinstance(value, str):
            at = random.randint(0, len(value))
            return pick(
                [value[:at], value[at:], value.upper(), value[:at] + pick(TEXTS) + value[at:], pick(self._texts)]
            )
        if type(value) in (int, float):
            return pick([value + 1, value - 1, -value, value * 10, value / 2, pick(NUMBERS)])
        if isinstance(value, bool):
            return not value
        return value if keep_keys else self._of({}, 0)


def _merged(schema: dict[str, Any], parts: list[Any]) -> dict[str, Any]:
    """One schema with the keywords of `schema` and of its `parts`, and with the properties of them all."""
    merged = {key: value for key, value in schema.items() if key not in ("allOf", "anyOf", "oneOf", "$ref")}
    for part in parts:
        if not isinstance(part, dict):
            continue
        earlier = merged.get("properties")
        merged |= part
        if earlier is not None:
            merged["properties"] = earlier | part.get("properties", {})
    return merged


def smaller(value: Any, keep_keys: bool = False) -> Iterator[Any]:
    """Simpler values than `value`, with the largest changes first."""
    if isinstance(value, dict):
        if not keep_keys:
            for key in value:
                yield {name: item for name, item in value.items() if name != key}
        for key in value:
            for simpler in smaller(value[key], keep_keys):
                yield value | {key: simpler}
    elif isinstance(value, list | str) and value:
        yield value[:0]
        if half := len(value) // 2:
            yield value[:half]
            yield value[half:]
        for at in range(min(len(value), MAX_ITEMS)):
            yield value[:at] + value[at + 1 :]  # type: ignore[operator]
        if isinstance(value, list):
            for at, item in enumerate(value):
                for simpler in smaller(item, keep_keys):
                    yield [*value[:at], simpler, *value[at + 1 :]]
    elif type(value) in (int, float) and value:
        for number in 0, int(value / 2), math.trunc(value - math.copysign(1, value)):
            if abs(number) < abs(value):
                yield number
