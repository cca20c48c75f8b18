"""A run as one HTML file, with no script and nothing to fetch."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from gym.episodes.result import Result
from gym.kernel.ledger import Ledger
from gym.reports import wording


@cache
def _template() -> Template:
    loader = PackageLoader("gym.reports")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("report.html")


def write_report(result: Result, ledger: Ledger) -> None:
    timeline = filter(None, map(wording.moment, ledger))
    _template().stream(result=result, timeline=timeline, wording=wording).dump(result.report, "utf-8")
