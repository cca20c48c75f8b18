"""A fork as one HTML file, with no script and nothing to fetch."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from gym.episodes.events import BranchClosed, Checked, InBranch, Judged
from gym.episodes.fidelity import Fidelity, measure
from gym.episodes.result import Result
from gym.episodes.stories import first_difference, story_of
from gym.kernel.ledger import Ledger, Record
from gym.reports import wording
from workbench.values import preview


class Side(NamedTuple):
    name: str
    story: list[Record]
    digest: str
    fidelity: Fidelity
    result: Result | None = None  # a branch inside an episode has no verdict of its own


@cache
def _template() -> Template:
    loader = PackageLoader("gym.reports")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("fork.html", globals={"wording": wording, "preview": preview})


def write_fork_page(
    file: Path, episode: str, change: str, sides: list[Side], restored: int, result: Result | None = None
) -> None:
    """The first `restored` records of each story came from the checkpoint."""
    differences = filter(None, (first_difference(sides[0].story, side.story) for side in sides[1:]))
    shared = min((one.position - 1 for one in differences), default=None)
    judged = [(None, result)] if result else [(side.name, side.result) for side in sides if side.result]
    checks: dict[str, dict[str | None, object]] = defaultdict(dict)
    for name, one in judged:
        for check in one.checks:
            checks[check.name][name] = check
    page = _template().stream(
        episode=episode, change=change, sides=sides, restored=restored, shared=shared, judged=judged, checks=checks
    )
    page.dump(str(file), "utf-8")


def write_branches_page(result: Result, ledger: Ledger) -> None:
    """For the branches that an episode opened itself."""
    trunk: list[Record] = []
    own: dict[str, list[Record]] = defaultdict(list)
    sides, restored = [], []
    for record in ledger:
        if isinstance(event := record.event, InBranch):
            own[event.branch].append(Record(record.number, event.at, event.event()))
        elif isinstance(event, BranchClosed):
            restored.append(len(story_of(trunk)))
            records = own[event.branch]
            sides.append(Side(event.branch, story_of(trunk + records), event.digest, measure(records)))
        elif not isinstance(event, Checked | Judged):
            trunk.append(record)
    change = f"Its branches: {', '.join(side.name for side in sides)}."
    write_fork_page(Path(str(result.fork_report)), result.episode, change, sides, restored[0], result)
