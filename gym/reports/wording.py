"""The words that the terminal and the page share."""

from datetime import datetime
from typing import NamedTuple

from msgspec import UNSET

from engine.protocol.events import listed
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
    name = f"{result.episode} (a draft)" if result.draft else result.episode
    if result.verdict == "error":
        return f"{name} ended in an error"
    held, total = sum(check.passed for check in result.checks), len(result.checks)
    return f"{name} {result.verdict}: {held} of {total} {'check holds' if total == 1 else 'checks hold'}"


def evidence(check: Check) -> str | None:
    return None if check.saw is UNSET else f"saw {preview(check.saw, 400)}"


def players(result: Result) -> list[str]:
    """Who played the parts that are open to a model."""
    told, fidelity = [], result.fidelity
    if result.scripted:
        told.append(f"The episode's own scripted policy played {listed(result.scripted)}. `--model ID` casts a model.")
    if fidelity.model_calls:
        counts = fidelity.prompt_tokens, fidelity.completion_tokens
        tokens = "Not every reply gave its tokens" if None in counts else "Tokens: {:,} in, {:,} out".format(*counts)
        told.append(
            f"Model calls: {fidelity.model_calls:,}, of which {fidelity.failed_model_calls:,} failed. {tokens}."
        )
    return told


def replacements(result: Result) -> list[str]:
    return [
        f"Your own version of {name} is active in place of the bundled one."
        f" `workbench restore {name} --expect {short(result.routines[name])}` goes back."
        for name in result.replaced
    ]
