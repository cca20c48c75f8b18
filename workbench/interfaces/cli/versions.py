"""Making a version step by step, and comparing two versions."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from workbench.interfaces.cli.app import Version, command
from workbench.interfaces.cli.text import count, failure_lines, passed_count, short

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.operations.diffs import Diff
    from workbench.operations.versions import Prepared, Submitted
    from workbench.routines.version import Evaluation

MAX_RUNS = 10


def view_prepared(result: "Prepared") -> Iterator[str]:
    yield f"{result.name}: task {short(result.task)} is frozen, with {count(result.cases, 'case')}."


@command(view=view_prepared)
def prepare(bench: "Workbench", task_file: Path) -> "Prepared":
    """Freeze a contract and its cases as a task."""
    return bench.prepare(task_file)


def view_submitted(result: "Submitted") -> Iterator[str]:
    yield f"{result.name}: version {short(result.version)} is stored. Next: workbench evaluate {short(result.version)}"


@command(view=view_submitted)
def submit(
    bench: "Workbench", task: Annotated[str, Argument(help="A task's ID, or a prefix of it.")], source_file: Path
) -> "Submitted":
    """Compile TypeScript into a version of a task, without running it."""
    return bench.submit(task, source_file)


def view_evaluation(result: "Evaluation") -> Iterator[str]:
    yield from failure_lines(result.cases)
    yield f"Version {short(result.version)}: {passed_count(result.cases)} (evaluated {result.evaluated_at})."


@command(view=view_evaluation, sandbox=True)
def evaluate(bench: "Workbench", version: Version) -> "Evaluation":
    """Run a version's frozen cases."""
    return bench.evaluate(version)


def view_diff(result: "Diff") -> Iterator[str]:
    from workbench.acceptance.differences import what_changes

    changes = result.changes
    same = " (the same)" if result.old == result.new else ""
    yield f"{result.name}: {short(result.old)} -> {short(result.new)}{same}"
    yield from result.source_warnings
    yield from (found.worded() for found in changes.contract)
    for field in "capabilities_added", "capabilities_removed", "cases_added", "cases_dropped", "cases_altered":
        if names := getattr(changes, field):
            yield f"{field.replace('_', ' ')}: {', '.join(names)}"
    if changes.source:
        yield changes.source
    if result.replayed:
        yield f"{len(result.changed_runs):,} of {count(result.replayed, 'kept run')} would change."
    for change in result.changed_runs[:MAX_RUNS]:
        yield from (f"  run {short(change.run)}: {line}" for line in what_changes(change))


@command(view=view_diff, sandbox=True)
def diff(
    bench: "Workbench",
    first: Annotated[
        str, Argument(help="A folder, a version or a name. Alone, it is compared with the active version.")
    ],
    second: Annotated[str | None, Argument()] = None,
) -> "Diff":
    """Compare two versions, and replay the kept runs on both."""
    return bench.diff(first, second)
