"""A run as one HTML file with nothing to fetch. Its script draws the map and the timeline from the records in it."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from gym.episodes.result import Result
from gym.kernel.ledger import Ledger
from gym.reports import wording
from workbench.values import encode

# They share one scope, in this order.
SCRIPTS = ["elements", "records", "world", "layout", "map", "timeline", "evidence", "controls"]


@cache
def _template() -> Template:
    package = files("gym.reports")
    script = "".join((package / "scripts" / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    style = "".join((package / "templates" / name).read_text("utf-8") for name in ["report.css", "run.css"])
    shared = {
        "script": Markup(script),
        "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": Markup(style),
        "wording": wording,
    }
    loader = PackageLoader("gym.reports")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("report.html", globals=shared)


def _embedded(value: object) -> Markup:
    """JSON that cannot end its script element."""
    return Markup(encode(value).replace(b"<", b"\\u003c").decode())


def _rows(ledger: Ledger) -> Iterator[Markup]:
    story = set(ledger.manifest.story)
    for line in ledger.lines():
        sentence = ledger.event_of(line).sentence() if line.tag in ledger.catalog else None
        yield _embedded([line, line.tag in story, sentence])


def write_report(result: Result, ledger: Ledger) -> None:
    run = _embedded({"firstDay": wording.FIRST_DAY, "checks": result.checks})
    _template().stream(result=result, run=run, rows=_rows(ledger)).dump(result.report, "utf-8")
