"""Asking an author for source until it passes. All of this works on a task without its withheld cases."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from sandboxes.pool import Pool
from workbench.acceptance.explaining import explanation
from workbench.acceptance.judging import judge
from workbench.authors import Author, source_in
from workbench.errors import Refusal
from workbench.routines.compiling import compile_beside
from workbench.routines.routine import Routine
from workbench.routines.task import Task
from workbench.routines.version import ENTRY, Code
from workbench.values import encode, preview

TEMPLATES = Path(__file__).parents[1] / "templates"
MAX_TRIES = 20
MAX_CASE_CHARACTERS = 60_000  # in one prompt
MAX_FAILURES = 8


class Draft(Struct):
    """`routine` has the visible task. It is None if the source did not compile."""

    number: int
    routine: Routine | None
    problems: list[str]  # a caller may add some, and the next try is told of them


def try_source(pool: Pool, visible: Task, source: str, base: Code, packages: Path | None, number: int) -> Draft:
    try:
        routine = Routine(visible, compile_beside(visible, source, base, packages))
    except Refusal as refusal:
        return Draft(number, None, [refusal.message])
    cases = {case.name: case for case in visible.cases}
    failed = [result for result in judge(pool, routine).cases if not result.passed][:MAX_FAILURES]
    return Draft(
        number,
        routine,
        ["\n  ".join([f"This case fails: {preview(cases[one.name], 4000)}", *explanation(one)]) for one in failed],
    )


def drafts(
    pool: Pool, author: Author, goal: str, visible: Task, base: Code, packages: Path | None, tries: int
) -> Iterator[Draft]:
    """Up to `tries` attempts, each told what was wrong with the one before. `goal` names a template."""
    if not 1 <= tries <= MAX_TRIES:
        raise Refusal("invalid_input", f"Give a number of tries from 1 to {MAX_TRIES}.")
    brief, feedback = _brief(goal, visible, base), ""
    for number in range(1, tries + 1):
        source = source_in(author(f"{brief}{feedback}\nReply with the whole of {ENTRY}, in one fenced code block.\n"))
        draft = try_source(pool, visible, source, base, packages, number)
        yield draft
        feedback = (
            f"\n# Your last attempt\n\n{_fenced(source[:100_000])}\n# What was wrong with it\n\n"
            + "\n".join(draft.problems)
            + "\n"
        )


def _brief(goal: str, visible: Task, base: Code) -> str:
    document, lines, room = visible.document(), list[str](), MAX_CASE_CHARACTERS
    for case in reversed(document.pop("cases")):  # the newest say most about what is wanted
        if len(line := encode(case).decode()) <= room:
            lines.insert(0, line)
            room -= len(line)
    files = [
        f"# {name}{'' if name == ENTRY else ' (you cannot change it)'}\n\n{_fenced(text)}"
        for name, text in base.sources.items()
    ]
    parts = [
        (TEMPLATES / "authors" / f"{goal}.md").read_text("utf-8"),
        "# The format\n\n" + (TEMPLATES / "format.md").read_text("utf-8"),
        f"# The contract\n\n{encode(document).decode()}\n",
        "# Cases, one a line\n\n" + "\n".join(lines) + "\n",
    ]
    return "\n".join([*parts, *files])


def _fenced(source: str) -> str:
    return f"````ts\n{source.rstrip()}\n````\n"
