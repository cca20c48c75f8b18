"""The words that the terminal and the page share."""

from datetime import datetime
from typing import NamedTuple

from msgspec import UNSET

from gym.episodes.judging import Check
from gym.episodes.result import Result
from gym.kernel.ledger import Record
from gym.kernel.run import START_MS
from workbench.values import EPOCH, MILLISECOND, preview, short

FIRST_DAY = (EPOCH + START_MS * MILLISECOND).date()


class Moment(NamedTuple):
    when: str
    sentence: str
    tag: str


def moment(record: Record) -> Moment | None:
    """A record's line in the timeline, if it has one."""
    if not (sentence := record.event.sentence()):
        return None
    at = datetime.fromisoformat(record.at)
    return Moment(f"Day {(at.date() - FIRST_DAY).days + 1} {at:%H:%M:%S}", sentence, record.event.tag)


def headline(result: Result) -> str:
    if result.verdict == "error":
        return f"{result.episode} ended in an error"
    held, total = sum(check.passed for check in result.checks), len(result.checks)
    return f"{result.episode} {result.verdict}: {held} of {total} {'check holds' if total == 1 else 'checks hold'}"


def evidence(check: Check) -> str | None:
    return None if check.saw is UNSET else f"saw {preview(check.saw, 400)}"


def replacements(result: Result) -> list[str]:
    return [
        f"Your own version of {name} is active in place of the bundled one."
        f" `workbench restore {name} --expect {short(result.routines[name])}` goes back."
        for name in result.replaced
    ]
