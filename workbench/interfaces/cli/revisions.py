"""Commands in which an author writes the source."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from workbench.errors import Refusal
from workbench.interfaces.cli.app import Expect, Name, command, json_option, swapping

if TYPE_CHECKING:
    from workbench import Workbench

AuthorCommand = Annotated[str | None, Option("--author", metavar="COMMAND", help="Reads a prompt, and prints source.")]
Model = Annotated[str | None, Option(metavar="ID", help="A model at OPENAI_BASE_URL.")]
Tries = Annotated[int, Option(help="How many times to ask the author.")]
Schema = Annotated[str | None, Option(metavar="JSON", help="The new schema, or @FILE.")]


@command(sandbox=True)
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
) -> object:
    """Add examples or change schemas, and stage a version that passes."""
    from workbench.acceptance.authors import choose_author
    from workbench.base.documents import read_document
    from workbench.routines.task_checks import MAX_TASK_MB

    listed: Any = read_document(examples, "invalid_task", MAX_TASK_MB) if examples else []
    listed = listed["cases"] if isinstance(listed, dict) and listed.keys() == {"cases"} else listed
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


@command()
def apply(
    bench: "Workbench",
    name: Name,
    expect: Expect = None,
    version: Annotated[str | None, Option(help="The version that you expect to be staged.")] = None,
) -> object:
    """Activate a staged revision."""
    return swapping(bench, expect, lambda shown: bench.apply(name, shown, version=version))


@command(sandbox=True)
def improve(
    bench: "Workbench",
    name: Annotated[str | None, Argument(help="The routine's name.")] = None,
    every: Annotated[bool, Option("--all", help="Every routine that has run in the last 30 days.")] = False,
    author: AuthorCommand = None,
    model: Model = None,
    tries: Tries = 3,
) -> object:
    """Replace a version with one that behaves the same and costs less."""
    from workbench.acceptance.authors import choose_author
    from workbench.operations.revisions import NO_AUTHOR

    if every == (name is not None):
        raise Refusal("invalid_input", "Give either a routine's name or --all.")
    if (writer := choose_author(author, model)) is None:
        raise Refusal("invalid_input", f"Improving needs an author. {NO_AUTHOR}")
    return bench.improve_all(writer, tries=tries) if name is None else bench.improve(name, writer, tries=tries)
