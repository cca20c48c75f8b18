"""A run as one HTML file with nothing to fetch. Its script draws the map and the timeline from the records in it."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from gym.episodes.events import unwrapped
from gym.episodes.result import Result
from gym.episodes.telling import FIRST_DAY, sentence
from gym.kernel.ledger import Ledger
from gym.reports.templating import TEMPLATES, save_page, scripted
from workbench.base.json_values import encode

# They share one scope, in this order.
SCRIPTS = ["elements", "records", "world", "layout", "map", "timeline", "evidence", "controls"]


@cache
def _script() -> dict[str, str]:
    package = files("gym.reports")
    return scripted("".join((package / "scripts" / f"{name}.js").read_text("utf-8") for name in SCRIPTS))


def _embedded(value: object) -> Markup:
    """JSON that cannot end its script element."""
    return Markup(encode(value).replace(b"<", b"\\u003c").decode())


def _rows(ledger: Ledger) -> Iterator[Markup]:
    story = set(ledger.manifest.story)
    for line in ledger.lines():
        told = sentence(unwrapped(ledger.event_of(line))) if line.tag in ledger.catalog else None
        yield _embedded([line, line.tag in story, told])


def write_report(result: Result, ledger: Ledger) -> None:
    run = _embedded({"firstDay": FIRST_DAY, "checks": result.checks})
    page = TEMPLATES.get_template("report.html").stream(_script(), result=result, run=run, rows=_rows(ledger))
    save_page(page, Path(str(result.report)))
