"""Long results, a part at a time, so that one reply never fills a model's context."""

import secrets

from mcp.types import Tool, ToolAnnotations

from workbench.errors import Refusal

PAGE = 20_000
KEPT_CHARACTERS = 64 << 20
MORE = Tool(
    name="more",
    description="The next part of a long result. Joined, the parts are one JSON document.",
    input_schema={"type": "object", "properties": {"cursor": {"type": "string"}}, "required": ["cursor"]},
    annotations=ToolAnnotations(read_only_hint=True),
)


class Pages:
    """Keeps the latest long results, so that reading on repeats no operation."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def first(self, text: str) -> list[str]:
        if len(text) <= PAGE:
            return [text]
        key = secrets.token_hex(4)
        self._texts[key] = text
        while len(self._texts) > 1 and sum(map(len, self._texts.values())) > KEPT_CHARACTERS:
            del self._texts[next(iter(self._texts))]
        return self.more(f"{key}:0")

    def more(self, cursor: object) -> list[str]:
        key, _, start = str(cursor).partition(":")
        if key not in self._texts or not (start.isdecimal() and len(start) < 12):
            raise Refusal("not_found", "That cursor is unknown, or has expired. Use the one that the last part gave.")
        text, end = self._texts[key], int(start) + PAGE
        note = f'{len(text) - end:,} characters are left. For the next part, call `more` with cursor "{key}:{end}".'
        return [text[int(start) : end], *([note] if end < len(text) else [])]
