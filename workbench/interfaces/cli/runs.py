"""Running a routine, and the traces that its runs leave."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from workbench.base.terminal import print_json, say
from workbench.errors import Refusal, WorkbenchError
from workbench.interfaces.cli.app import Expect, Input, Name, Run, command, json_option
from workbench.interfaces.cli.text import count, outcome_lines, short

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.acceptance.replay import Replayed
    from workbench.operations.runs import RunResult
    from workbench.operations.traces import Pruned, Tracing


def view_run(result: "RunResult") -> Iterator[str]:
    import msgspec

    from sandboxes.outcomes import Completed
    from workbench.base.json_values import encode

    # The log goes to standard error, so that the output alone can be piped to another program.
    for line in result.log:
        say(f"log: {line}", error=True)
    if result.note:
        say(result.note, error=True)
    if isinstance(result.outcome, Completed):
        yield msgspec.json.format(encode(result.outcome.output)).decode()
        return
    yield from outcome_lines(result.outcome)
    yield from (f"  {write}" for write in result.writes)
    yield f"  run {short(result.run)}"


def run_status(result: "RunResult") -> int:
    return 0 if result.outcome.status == "completed" else 1


@command(view=view_run, status=run_status, sandbox=True)
def run(
    bench: "Workbench",
    name: Name,
    text: Input = None,
    each: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Run once for each line; - is standard input.")
    ] = None,
    expect: Expect = None,
) -> "RunResult | int":
    """Run the active version on fresh input."""
    if each is not None:
        if text is not None:
            raise Refusal("invalid_input", "--input and --each cannot go together. Give one of them.")
        return _run_lines(bench, name, each, expect)
    result = bench.run(name, json_option(text, "--input"), expect)
    with suppress(WorkbenchError):  # the run has happened, so nothing may take the place of its result
        result.note = result.note or bench.drift(name)
    return result


def _run_lines(bench: "Workbench", name: str, file: Path, expect: str | None) -> int:
    """Run once for each line of a file, and print each result as JSON. Returns the exit status."""
    from workbench.base.documents import arrivals

    flush_each = bool(bench.admit(name, expect).contract.capabilities)
    if note := bench.drift(name):
        say(note, error=True)
    try:
        lines = sys.stdin.buffer if str(file) == "-" else file.open("rb")
    except OSError as error:
        raise Refusal("not_found", f"{file}: {error.strerror}. Check the path.") from None
    statuses: set[int] = set()
    with lines:
        for inputs in arrivals(lines):
            for result in bench.run_each(name, inputs, expect):
                if isinstance(result, Refusal):
                    print_json(result.document())
                    statuses.add(result.exit_status)
                else:
                    print_json(result)
                    statuses.add(run_status(result))
                if flush_each:  # a run with effects must be reported, whatever happens next
                    sys.stdout.flush()
            sys.stdout.flush()
    if not statuses:  # this is not refused, since empty input is normal in a pipeline
        say(f"Note: {'standard input' if str(file) == '-' else file} holds no input, so nothing ran.", error=True)
        return 0
    return statuses.pop() if len(statuses) == 1 else 1  # so 2 means that no line ran


def view_replayed(result: "Replayed") -> Iterator[str]:
    from workbench.acceptance.differences import ending

    yield from (f"log: {line}" for line in result.log)
    yield from outcome_lines(result.outcome)
    yield from (f"  {found.worded()}" for found in result.differences)
    verdict = "the same as recorded" if result.same else f"not as recorded ({ending(result.recorded)})"
    yield f"Run {short(result.run)} on version {short(result.version)}: {verdict}."


def replay_status(result: "Replayed") -> int:
    return 0 if result.same and result.outcome.status == "completed" else 1


@command(view=view_replayed, status=replay_status, sandbox=True)
def replay(
    bench: "Workbench", run: Run, version: Annotated[str | None, Option(help="Another version to try it on.")] = None
) -> "Replayed":
    """Repeat a run offline, from its trace."""
    return bench.replay(run, version)


def view_tracing(result: "Tracing") -> Iterator[str]:
    yield "Runs keep traces." if result.traces else "New runs keep no trace. `workbench prune` erases the old ones."


@command(view=view_tracing)
def traces(bench: "Workbench", setting: Literal["on", "off"]) -> "Tracing":
    """Choose whether the project's runs keep their input, calls and outcome."""
    return bench.keep_traces(setting == "on")


def view_pruned(result: "Pruned") -> Iterator[str]:
    yield f"{count(result.pruned, 'trace')} erased."
    if result.note:
        yield result.note


@command(view=view_pruned)
def prune(
    bench: "Workbench",
    name: Annotated[str | None, Argument(help="Default: every routine of the project.")] = None,
    older_than: Annotated[float, Option(metavar="DAYS", min=0, max=100_000, help="Only the older traces.")] = 0,
) -> "Pruned":
    """Erase kept traces."""
    return bench.prune(name, older_than_days=older_than)
