"""Runs and their outcomes."""

from collections.abc import Iterator

import msgspec

from sandboxes.outcomes import Completed, Errored, Outcome
from workbench.acceptance.differences import ending
from workbench.base.json_values import encode, short
from workbench.base.terminal import say
from workbench.interfaces.cli.views.registry import exit_status, view
from workbench.operations.runs import RunResult


def explained(outcome: Outcome) -> Iterator[str]:
    yield ending(outcome)
    if isinstance(outcome, Errored) and outcome.place:
        yield f"  at {outcome.place}"


@view.register
def _(result: RunResult) -> Iterator[str]:
    # The log goes aside, so that the output alone can be piped on.
    for line in result.log:
        say(f"log: {line}", error=True)
    if result.note:
        say(result.note, error=True)
    if isinstance(result.outcome, Completed):
        yield msgspec.json.format(encode(result.outcome.output)).decode()
        return
    yield from explained(result.outcome)
    yield from (f"  {write}" for write in result.writes)
    yield f"  run {short(result.run)}"


@exit_status.register
def _(result: RunResult) -> int:
    return int(result.outcome.status != "completed")
