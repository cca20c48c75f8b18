"""Reading JSON Lines as they arrive."""

import re
from collections.abc import Iterator
from io import BufferedReader
from typing import IO, Any, cast

from workbench.documents import parse_json
from workbench.errors import Refusal

# The first line leaves an array or an object open: it is only a bracket, or it ends in a bracket or a comma.
SPREAD_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*[\[{]([^\r\n]*[\[{,])?[ \t]*[\r\n]")


def arrivals(file: IO[bytes]) -> Iterator[Iterator[Any]]:
    """The lines that have arrived so far, so that a program may write one and wait for its answer."""
    first = 1
    while block := cast("BufferedReader", file).read1(1 << 20):
        lines = (block if block.endswith(b"\n") else block + file.readline()).splitlines()
        if first == 1 and SPREAD_JSON.match(block):  # some of its lines would pass for inputs
            advice = "Put each input on one line. For an array, `jq -c '.[]'` does that."
            raise Refusal("invalid_input", f"That is JSON over several lines, and not JSON Lines. {advice}")
        yield _inputs(lines, first)
        first += len(lines)


def _inputs(lines: list[bytes], first: int) -> Iterator[Any]:
    """A value or a Refusal for each line that is not blank."""
    for number, line in enumerate(lines, first):
        try:
            if text := line.decode("utf-8-sig").strip():
                yield parse_json(text, "invalid_input", f"Line {number}")
        except UnicodeDecodeError:
            refusal = Refusal("invalid_input", f"Line {number} is not UTF-8 text. Save the file as UTF-8.")
            if number == 1:  # so the rest would be misread too
                raise refusal from None
            yield refusal
        except Refusal as not_json:
            yield not_json
