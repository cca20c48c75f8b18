"""Pages from templates. They have no script, and load nothing from elsewhere."""

from pathlib import Path
from typing import Any

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import Response

from workbench.acceptance.differences import ending, explanation, what_changes
from workbench.base.json_values import encode, preview, short

TEMPLATES = Path(__file__).with_name("templates")
MAX_SHOWN = 20_000
POLICY = "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
HEADERS = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def pretty(value: Any, limit: int | None = MAX_SHOWN) -> str:
    """JSON on one line if it is short, and otherwise indented. It is cut after `limit` characters."""
    text = preview(value, 81)
    if len(text) > 80:
        text = msgspec.json.format(encode(value)).decode()
    if limit is not None and len(text) > limit:
        return f"{text[:limit]}\n… and {len(text) - limit:,} more characters"
    return text


_environment = Environment(
    loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_environment.filters |= {
    "pretty": pretty,
    "preview": preview,
    "short": short,
    "ending": ending,
    "explanation": explanation,
    "what_changes": what_changes,
    "when": lambda instant: f"{instant[:10]} {instant[11:19]} UTC",
}


def page(template: str, status: int = 200, /, **values: Any) -> Response:
    text = _environment.get_template(f"{template}.html").render(values)
    return Response(text.encode(errors="replace"), status, HEADERS, "text/html")


def see_other(path: str) -> Response:
    return Response(status_code=303, headers=HEADERS | {"location": path})
