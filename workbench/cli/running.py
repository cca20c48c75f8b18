"""Commands that run a routine, or keep it from running."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any, cast

from typer import Option

from workbench.cli.app import Expect, Input, Name, command, json_option
from workbench.cli.terminal import print_json, say
from workbench.errors import Refusal

if TYPE_CHECKING:
    from io import BufferedReader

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
    result.note = result.note or bench.drift(name)
    return result


def _run_lines(bench: "Workbench", name: str, file: Path, expect: str | None) -> int:
    from workbench.cli.views import exit_status

    flush_each = bool(bench.admit(name, expect).contract.capabilities)
    if note := bench.drift(name):
        say(note, error=True)
    try:
        lines = sys.stdin.buffer if str(file) == "-" else file.open("rb")
    except OSError as error:
        raise Refusal("not_found", f"{file}: {error.strerror}. Check the path.") from None
    worst = 0
    with lines:
        for inputs in _arrivals(lines):
            for result in bench.run_each(name, inputs, expect):
                print_json(result.document() if isinstance(result, Refusal) else result)
                if flush_each:  # a run with effects must be reported, whatever happens next
                    sys.stdout.flush()
                worst = max(worst, result.exit_status if isinstance(result, Refusal) else exit_status(result))
            sys.stdout.flush()
    return worst


def _arrivals(file: IO[bytes]) -> Iterator[Iterator[Any]]:
    """The lines that have arrived so far, so that a program may write one and wait for its answer."""
    first = 1
    while block := cast("BufferedReader", file).read1(1 << 20):
        lines = (block if block.endswith(b"\n") else block + file.readline()).removesuffix(b"\n").split(b"\n")
        yield _inputs(lines, first)
        first += len(lines)


def _inputs(lines: list[bytes], first: int) -> Iterator[Any]:
    """A value or a Refusal for each line that is not blank."""
    from workbench.documents import parse_json

    for number, line in enumerate(lines, first):
        try:
            if text := line.decode("utf-8-sig").strip():
                yield parse_json(text, "invalid_input", f"Line {number}")
        except UnicodeDecodeError:
            yield Refusal("invalid_input", f"Line {number} is not UTF-8 text. Save the file as UTF-8.")
        except Refusal as refusal:
            yield refusal


@command()
def pause(bench: "Workbench", name: Name) -> object:
    """Refuse to run a routine until it is resumed."""
    return bench.pause(name)


@command()
def resume(bench: "Workbench", name: Name) -> object:
    """Let a paused routine run again."""
    return bench.resume(name)
