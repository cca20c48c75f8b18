"""A run or a fork as one self-contained HTML file."""

import hashlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateStream
from markupsafe import Markup

from gym.episodes.events import BranchClosed, Checked, InBranch, Judged, unwrapped
from gym.episodes.result import Result
from gym.episodes.stories import FIRST_DAY, first_difference, sentence, story_of
from gym.episodes.summary import Fidelity, RunSummary
from gym.episodes.verdict import Check
from gym.kernel.ledger import Ledger, Record
from gym.reports import phrases
from workbench.base.atomic_files import replacing
from workbench.base.json_values import encode

TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("gym.reports"), PackageLoader("gym.batches")]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["phrases"] = phrases
# The scripts are joined in this order, and share one scope.
SCRIPTS = ["elements", "records", "world", "layout", "map", "timeline", "evidence", "controls"]


def save_page(page: TemplateStream, file: Path) -> None:
    """Write the page atomically. Raises OSError."""
    with replacing(file) as draft:
        page.dump(str(draft), "utf-8")


def unsaved_note(page: str | Path, error: OSError) -> str:
    """The note for a result whose page could not be written. Its verdict is still valid."""
    return f"{page} could not be written: {error.strerror}. The ledger is complete, and `gym ledger` prints it."


def script_variables(script: str) -> dict[str, str]:
    """The template variables for a page's script: its text, and its hash for the content security policy."""
    return {"script": Markup(script), "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode()}


@cache
def _script() -> dict[str, str]:
    package = files("gym.reports")
    return script_variables("".join((package / "scripts" / f"{name}.js").read_text("utf-8") for name in SCRIPTS))


def _embedded(value: object) -> Markup:
    """Encode JSON for a script element. It escapes `<`, so that the text cannot close the element."""
    return Markup(encode(value).replace(b"<", b"\\u003c").decode())


def _rows(ledger: Ledger) -> Iterator[Markup]:
    story = set(ledger.manifest.story)
    for line in ledger.lines():
        text = sentence(unwrapped(ledger.event_of(line))) if line.tag in ledger.catalog else None
        yield _embedded([line, line.tag in story, text])


def write_pages(result: Result, ledger: Ledger) -> None:
    """Write the pages that `result` names. If one cannot be written, its field becomes None, and a note is added."""
    try:
        write_report(result, ledger)
    except OSError as error:
        result.notes.append(unsaved_note(str(result.report), error))
        result.report = None
    if result.fork_report:
        try:
            _write_branches_page(result, ledger)
        except OSError as error:
            result.notes.append(unsaved_note(result.fork_report, error))
            result.fork_report = None


def write_report(result: Result, ledger: Ledger) -> None:
    run = _embedded({"firstDay": FIRST_DAY, "checks": result.checks})
    page = TEMPLATES.get_template("report.html").stream(_script(), result=result, run=run, rows=_rows(ledger))
    save_page(page, Path(str(result.report)))


class Side(NamedTuple):
    name: str
    story: list[Record]
    digest: str
    fidelity: Fidelity
    result: Result | None = None  # a branch inside an episode has no verdict of its own


def write_fork_page(
    file: Path, episode: str, change: str, sides: list[Side], restored: int, result: Result | None = None
) -> None:
    """Write the page that compares the `sides`. The first `restored` records of each came from the checkpoint."""
    differences = filter(None, (first_difference(sides[0].story, side.story) for side in sides[1:]))
    shared = min((one.position - 1 for one in differences), default=None)
    judged = [(None, result)] if result else [(side.name, side.result) for side in sides if side.result]
    checks: dict[str, dict[str | None, tuple[int, Check]]] = defaultdict(dict)
    for name, one in judged:
        for number, check in enumerate(one.checks, 1):
            checks[check.name][name] = number, check
    page = TEMPLATES.get_template("fork.html").stream(
        episode=episode, change=change, sides=sides, restored=restored, shared=shared, judged=judged, checks=checks
    )
    save_page(page, file)


def _write_branches_page(result: Result, ledger: Ledger) -> None:
    """Write the fork page for the branches that an episode opened itself."""
    outside_branches: list[Record] = []
    own: dict[str, list[Record]] = defaultdict(list)
    sides, restored = [], []
    for record in ledger:
        if isinstance(event := record.event, InBranch):
            own[event.branch].append(Record(record.number, event.at, event.event()))
        elif isinstance(event, BranchClosed):
            restored.append(len(story_of(outside_branches)))
            records = own[event.branch]
            sides.append(
                Side(event.branch, story_of(outside_branches + records), event.digest, RunSummary.of(records).fidelity)
            )
        elif not isinstance(event, Checked | Judged):
            outside_branches.append(record)
    change = f"Its branches: {', '.join(side.name for side in sides)}."
    write_fork_page(Path(str(result.fork_report)), result.episode, change, sides, restored[0], result)
