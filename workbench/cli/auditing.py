"""The `audit` command."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.cli.app import command
from workbench.cli.recording import Expected, Output, expectation
from workbench.errors import Refusal

if TYPE_CHECKING:
    from workbench import Workbench


@command(sandbox=True)
def audit(
    bench: "Workbench",
    routine: Annotated[str, Argument(help="A name, a folder or a version.")],
    seed: Annotated[int, Option(help="The same seed gives the same audit.")] = 0,
    inputs: Annotated[int, Option(help="How many fresh inputs to try.")] = 2000,
    adopt: Annotated[str | None, Option(metavar="FAILURE", help="Add that failure to the task file as a case.")] = None,
    output: Output = None,
    expected: Expected = None,
) -> object:
    """Find what the cases would miss: mutants that survive, and fresh inputs that break it."""
    corrected = expectation(output, expected)
    if (adopt is None) != (corrected is None):
        raise Refusal("invalid_input", "--adopt goes with what should have happened: --output JSON or --expected JSON.")
    if adopt is None:
        return bench.audit(routine, seed=seed, inputs=inputs)
    return bench.adopt(routine, adopt, corrected, seed=seed, inputs=inputs)
