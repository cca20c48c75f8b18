"""A fork as one HTML file, with no script and nothing to fetch."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from gym.episodes.events import BranchClosed, Checked, InBranch, Judged
from gym.episodes.fidelity import Fidelity, measure
from gym.episodes.judging import Check
from gym.episodes.result import Result
from gym.episodes.stories import first_difference, story_of
from gym.kernel.ledger import Ledger, Record
from gym.reports.templating import TEMPLATES, save_page


class Side(NamedTuple):
    name: str
    story: list[Record]
    digest: str
    fidelity: Fidelity
    result: Result | None = None  # a branch inside an episode has no verdict of its own


def write_fork_page(
    file: Path, episode: str, change: str, sides: list[Side], restored: int, result: Result | None = None
) -> None:
    """The first `restored` records of each story came from the checkpoint."""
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
