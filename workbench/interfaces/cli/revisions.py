"""Revisions and improvements, in which an author writes the source."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from workbench.errors import Refusal
from workbench.interfaces.cli.activation import view_active
from workbench.interfaces.cli.app import AuthorCommand, Expect, Model, Name, command, confirm_and_swap, json_option
from workbench.interfaces.cli.text import failure_lines, passed_count, short

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.operations.revisions import Improved, Improvements, Revised
    from workbench.routines.activation import Active

Tries = Annotated[int, Option(help="How many times to ask the author.")]
Schema = Annotated[str | None, Option(metavar="JSON", help="The new schema, or @FILE.")]


def view_revised(result: "Revised") -> Iterator[str]:
    yield from result.problems
    yield from failure_lines(result.cases)
    if result.version is None:
        yield f"{result.name}: no try passed the visible cases ({result.tries} made). Nothing is staged."
        return
    how = f"on try {result.tries}" if result.tries else "with the source unchanged"
    yield f"{result.name}: {passed_count(result.cases)}, {how}. Withheld: {', '.join(result.withheld) or 'none'}."
    if result.passed:
        yield f"Version {short(result.version)} is staged. To see it: workbench diff {short(result.version)}"
        yield f"To put it live: workbench apply {result.name} --expect {short(result.base)}"
    else:
        yield "Nothing is staged. Add an example that teaches what the withheld case needs, and a new one to withhold."


@command(view=view_revised, sandbox=True)
def revise(
    bench: "Workbench",
    name: Name,
    example: Annotated[
        list[str] | None, Option(metavar="JSON", help='{"input": ..., "output": ...}. Repeatable.')
    ] = None,
    examples: Annotated[Path | None, Option(metavar="FILE", help="A YAML or JSON list of examples.")] = None,
    input_schema: Schema = None,
    output_schema: Schema = None,
    description: Annotated[str | None, Option(help="The new description.")] = None,
    author: AuthorCommand = None,
    model: Model = None,
    tries: Tries = 3,
    expect: Expect = None,
) -> "Revised":
    """Add examples or change schemas, and stage a version that passes."""
    from workbench.acceptance.authors import choose_author
    from workbench.base.documents import read_document
    from workbench.routines.task_checks import MAX_TASK_MB

    listed: Any = read_document(examples, "invalid_task", MAX_TASK_MB) if examples else []
    if isinstance(listed, dict) and listed.keys() == {"cases"}:
        listed = listed["cases"]
    if not isinstance(listed, list):
        raise Refusal(
            "invalid_task", f"{examples} is not a list of examples. Write each as `- {{input: ..., output: ...}}`."
        )
    contract = {
        "input_schema": json_option(input_schema, "--input-schema"),
        "output_schema": json_option(output_schema, "--output-schema"),
        "description": description,
    }
    return bench.revise(
        name,
        [*listed, *(json_option(text, "--example") for text in example or [])],
        contract={key: value for key, value in contract.items() if value is not None},
        author=choose_author(author, model),
        tries=tries,
        expect=expect,
    )


@command(view=view_active)
def apply(
    bench: "Workbench",
    name: Name,
    expect: Expect = None,
    version: Annotated[str | None, Option(help="The version that you expect to be staged.")] = None,
) -> "Active":
    """Activate a staged revision."""
    return confirm_and_swap(bench, expect, lambda shown: bench.apply(name, shown, version=version))


def view_improved(result: "Improved | Improvements") -> Iterator[str]:
    from workbench.operations.revisions import Improved

    routines = [result] if isinstance(result, Improved) else result.routines
    for routine in routines:
        effect = f"{short(routine.version)} replaces" if routine.version else "keeping"
        yield f"{routine.name}: {effect} {short(routine.baseline)} ({routine.reason})."
    if not routines:
        yield "No routine of this project has run lately, so none was tried."


def improve_status(result: "Improved | Improvements") -> int:
    from workbench.operations.revisions import Improved

    if isinstance(result, Improved):
        return 0 if result.version else 1
    return 1 if any(routine.error for routine in result.routines) else 0


@command(view=view_improved, status=improve_status, sandbox=True)
def improve(
    bench: "Workbench",
    name: Annotated[str | None, Argument(help="The routine's name.")] = None,
    every: Annotated[bool, Option("--all", help="Every routine that has run in the last 30 days.")] = False,
    author: AuthorCommand = None,
    model: Model = None,
    tries: Tries = 3,
) -> "Improved | Improvements":
    """Replace a version with one that behaves the same and costs less."""
    from workbench.acceptance.authors import choose_author
    from workbench.operations.revisions import NO_AUTHOR

    if every == (name is not None):
        raise Refusal("invalid_input", "Give either a routine's name or --all.")
    writer = choose_author(author, model)
    if writer is None:
        raise Refusal("invalid_input", f"Improving needs an author. {NO_AUTHOR}")
    if name is None:
        return bench.improve_all(writer, tries=tries)
    return bench.improve(name, writer, tries=tries)
