"""A run in the terminal."""

from collections.abc import Iterator

from gym.episodes.events import CATALOG
from gym.episodes.result import Result
from gym.kernel.ledger import Ledger, Record
from gym.reports.phrases import changed_rules, evidence, headline, mind_lines, replacements, timeline_entry
from workbench.base.json_values import short
from workbench.base.terminal import nearby, say_lines


def print_record(record: Record) -> None:
    if entry := timeline_entry(record):
        say_lines(f"{entry.when}  {entry.sentence}")


def print_timeline(result: Result) -> None:
    for record in Ledger(result.ledger, CATALOG):
        print_record(record)


def print_summary(result: Result) -> None:
    say_lines(*_summary(result))


def _summary(result: Result) -> Iterator[str]:
    yield ""
    yield headline(result)
    if result.problem:
        yield f"  {result.problem}"
    for check in result.checks:
        yield f"  {'pass' if check.passed else 'FAIL'}  {check.name}"
        if saw := evidence(check):
            yield f"        {saw}"
    yield from (f"  log: {line}" for line in result.log)
    yield from changed_rules(result.rules_changed)
    yield from mind_lines(result)
    yield from replacements(result)
    yield from result.notes
    yield f"Routines: {', '.join(f'{name} {short(version)}' for name, version in result.routines.items())}"
    yield f"Digest:   {short(result.digest)} (seed {result.seed})"
    if result.report:
        yield f"Report:   {nearby(result.report)}"
