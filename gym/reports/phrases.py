"""The phrases about a run that the terminal and the page share."""

import re
from collections import defaultdict
from typing import NamedTuple

from msgspec import UNSET

from engine.protocol.events import listed
from gym.episodes.events import InBranch
from gym.episodes.result import Result
from gym.episodes.stories import day_and_time, sentence
from gym.episodes.verdict import Check
from gym.kernel.ledger import Record
from workbench.base.json_values import preview, short

_INSTANT = re.compile(r'(?<!\\)"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d{3})Z"')

CHANGED_RULES = (
    "The original run was played under other rules of the gym."
    " This one follows the present rules, so its story or its verdict may differ."
)


class Entry(NamedTuple):
    when: str
    sentence: str
    tag: str


def timeline_entry(record: Record) -> Entry | None:
    """A record's line in the timeline, if it has one."""
    event = record.event
    text = sentence(event)
    if not text:
        return None
    at = event.at if isinstance(event, InBranch) else record.at
    return Entry(day_and_time(at), text, event.tag)


def headline(result: Result) -> str:
    name = f"{result.episode} (a draft)" if result.draft else result.episode
    if result.verdict == "error":
        return f"{name} ended in an error"
    held, total = sum(check.passed for check in result.checks), len(result.checks)
    return f"{name} {result.verdict}: {held} of {total} {'check holds' if total == 1 else 'checks hold'}"


def evidence(check: Check) -> str | None:
    return None if check.saw is UNSET else f"saw {shown(check.saw, 400)}"


def shown(value: object, width: int) -> str:
    """Preview a value as JSON, with its times written as days of the run."""

    def in_days(found: re.Match[str]) -> str:
        try:
            return f'"{day_and_time(found[1])}{found[2].removesuffix(".000")}"'
        except ValueError:  # it looks like a time, but is not a valid one
            return found[0]

    return _INSTANT.sub(in_days, preview(value, width))


def mind_lines(result: Result) -> list[str]:
    """Sentences about who played the open parts, their unusable turns, and their model calls."""
    lines = []
    fidelity = result.fidelity
    if result.scripted:
        parts = defaultdict(list)
        for name in result.scripted:
            kind, _, routine = result.minds[name].partition(":")
            parts[f"scripted routine `{routine}`" if kind == "routine" else "own scripted policy"].append(name)
        lines += [f"The episode's {mind} played {listed(names)}." for mind, names in parts.items()]
        lines[-1] += " `--model ID` casts a model."
    if fidelity.unusable_turns:
        lines.append(f"In {fidelity.unusable_turns:,} of {fidelity.turns:,} turns, a mind gave no usable decision.")
        if any(check.of_casting and not check.passed for check in result.checks) and result.min_usable:
            lines[-1] += f" Each needs {100 * result.min_usable:g}% of its turns to be usable (`--min-usable`)."
    if fidelity.model_calls:
        counts = fidelity.prompt_tokens, fidelity.completion_tokens
        tokens = "Not every reply gave its tokens" if None in counts else "Tokens: {:,} in, {:,} out".format(*counts)
        lines.append(
            f"Model calls: {fidelity.model_calls:,}, of which {fidelity.failed_model_calls:,} failed. {tokens}."
        )
    return lines


def changed_rules(changed: bool) -> list[str]:
    return [CHANGED_RULES] if changed else []


def replacements(result: Result) -> list[str]:
    return [
        f"Your own version of {name} is active in place of the bundled one."
        f" `workbench restore {name} --expect {short(result.routines[name])}` restores the bundled one."
        for name in result.replaced
    ]
