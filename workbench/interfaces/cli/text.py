"""The functions that each kind of result registers with, and the layout that views share."""

from collections.abc import Iterator, Sequence
from functools import singledispatch


@singledispatch
def view(result: object) -> Iterator[str]:
    """The lines that show a result."""
    raise NotImplementedError(type(result))


@singledispatch
def exit_status(result: object) -> int:
    return 0 if getattr(result, "passed", True) else 1


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
