"""Reading the files that people write: UTF-8 text, strict JSON, JSON Lines and YAML 1.2."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, cast

from workbench.base.garbage_collector import uncollected
from workbench.base.json_values import MAX_DEPTH, parse_number
from workbench.errors import Refusal

MB = 1 << 20
# The first line leaves an array or an object open: it is only a bracket, or it ends in a bracket or a comma.
SPREAD_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*[\[{]([^\r\n]*[\[{,])?[ \t]*[\r\n]")


def read_text(path: Path, code: str, limit_mb: int) -> str:
    """A file's text, without a byte order mark and with \\n line ends.

    Raises Refusal: not_found, too_large, or `code` for any other problem.
    """
    try:
        with path.open("rb") as file:
            data = file.read(limit_mb * MB + 1)
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        raise Refusal("not_found" if missing else code, f"{path}: {error.strerror}. Check the path.") from None
    check_size(len(data), limit_mb, str(path))
    try:
        return unix_lines(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(code, f"{path}:{line} is not UTF-8 text. Save the file as UTF-8.") from None


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def check_size(size: int, limit_mb: int, what: str) -> None:
    if size > limit_mb * MB:
        raise Refusal("too_large", f"{what} is larger than the limit of {limit_mb} MB. Make it smaller, or split it.")


def read_document(path: Path, code: str, limit_mb: int) -> Any:
    return parse_document(read_text(path, code, limit_mb), path, code, limit_mb)


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def parse_document(text: str, path: Path, code: str, limit_mb: int) -> Any:
    """Parse the text of the file `path`: as JSON if its name ends in .json, or else as YAML."""
    if is_json(path):
        return parse_json(text, code, str(path))
    from workbench.base.yaml_reader import YamlError, parse_yaml

    try:
        return parse_yaml(text, limit_mb * MB)
    except YamlError as error:
        raise Refusal("too_large" if error.too_large else code, f"{path}:{error.line}: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {json.dumps(key)} is given twice")
    return mapping


_decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=parse_number)


@uncollected()
def parse_json(text: str, code: str, what: str) -> Any:
    """Parse strict JSON, in which no key is repeated. Raises Refusal with `code`, and calls the text `what`."""
    try:
        return _decoder.decode(text)
    except RecursionError:
        raise Refusal("too_large", f"{what} is nested more than {MAX_DEPTH} deep. Flatten it.") from None
    except json.JSONDecodeError as error:
        if not text.strip():
            raise Refusal(code, f"{what} is empty. Give a JSON value.") from None
        place = f"column {error.colno}"
        if "\n" in text:
            place = f"line {error.lineno}, {place}"
        if found := text[error.pos : error.pos + 20].partition("\n")[0]:
            place += f" ({found!r})"
        advice = "JSON has double quotes, and no comments or trailing commas."
        cause = error.msg.removesuffix(" at")
        raise Refusal(code, f"{what} is not valid JSON: {cause} at {place}. {advice}") from None
    except ValueError as error:
        raise Refusal(code, f"{what} is not valid JSON: {error}. Correct it and try again.") from None


def arrivals(file: IO[bytes]) -> Iterator[Iterator[Any]]:
    """Read JSON Lines in groups. Each group has a value or a Refusal for each line that has arrived so far.

    It does not wait for more, so a program may write one line and wait for its answer.
    """
    first = 1
    while block := cast("BufferedReader", file).read1(1 << 20):
        rest_of_line = b"" if block.endswith(b"\n") else file.readline()
        lines = (block + rest_of_line).splitlines()
        if first == 1 and SPREAD_JSON.match(block):  # some of its lines would be taken for inputs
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
            if number == 1:  # the whole file is probably in another encoding
                raise refusal from None
            yield refusal
        except Refusal as not_json:
            yield not_json
