"""Commands that run a routine, or keep it from running."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from workbench.base.terminal import print_json, say
from workbench.errors import Refusal, WorkbenchError
from workbench.interfaces.cli.app import Expect, Input, Name, command, json_option

if TYPE_CHECKING:
    from workbench import Workbench


@command(sandbox=True)
def run(
    bench: "Workbench",
    name: Name,
    text: Input = None,
    each: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Run once for each line; - is standard input.")
    ] = None,
    expect: Expect = None,
) -> object:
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
    from workbench.base.documents import arrivals
    from workbench.interfaces.cli.views import exit_status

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
                print_json(result.document() if isinstance(result, Refusal) else result)
                if flush_each:  # a run with effects must be reported, whatever happens next
                    sys.stdout.flush()
                statuses.add(result.exit_status if isinstance(result, Refusal) else exit_status(result))
            sys.stdout.flush()
    if not statuses:  # no refusal, since a pipeline may rightly have nothing to pass on
        say(f"Note: {'standard input' if str(file) == '-' else file} holds no input, so nothing ran.", error=True)
        return 0
    return statuses.pop() if len(statuses) == 1 else 1  # so 2 means that no line ran


@command()
def pause(bench: "Workbench", name: Name) -> object:
    """Refuse to run a routine until it is resumed."""
    return bench.pause(name)


@command()
def resume(bench: "Workbench", name: Name) -> object:
    """Let a paused routine run again."""
    return bench.resume(name)
