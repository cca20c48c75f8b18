"""Commands for traces, cases and audits."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from workbench.errors import Refusal
from workbench.interfaces.cli.app import Input, command, json_option

if TYPE_CHECKING:
    from workbench import Workbench

Run = Annotated[str, Argument(help="A run's ID, or a prefix of it.")]
CaseName = Annotated[str | None, Option("--name", help="The new case's name.")]
Output = Annotated[str | None, Option(metavar="JSON", help="The output that it should have given, or @FILE.")]
Expected = Annotated[str | None, Option(metavar="JSON", help="The whole outcome that it should have given.")]


def expectation(output: str | None, expected: str | None) -> Any:
    if output is not None and expected is not None:
        raise Refusal("invalid_input", "--output and --expected cannot go together. Give one of them.")
    whole = json_option(expected, "--expected") if output is None else {"output": json_option(output, "--output")}
    if expected is not None and not isinstance(whole, dict):
        raise Refusal(
            "invalid_input", """--expected takes an outcome, such as {"status": "not_applicable"}. Or use --output."""
        )
    return whole


@command(sandbox=True)
def replay(
    bench: "Workbench", run: Run, version: Annotated[str | None, Option(help="Another version to try it on.")] = None
) -> object:
    """Repeat a run offline, from its trace."""
    return bench.replay(run, version)


@command()
def freeze(
    bench: "Workbench",
    run: Run,
    into: Annotated[Path | None, Argument(help="A task file or folder. Default: the routine's folder.")] = None,
    name: CaseName = None,
    output: Output = None,
    expected: Expected = None,
) -> object:
    """Add a run to a task file as a case."""
    return bench.freeze(run, into, name=name, expected=expectation(output, expected))


@command(sandbox=True)
def record(
    bench: "Workbench",
    folder: Path,
    text: Input = None,
    name: CaseName = None,
    output: Output = None,
    expected: Expected = None,
    allow_effects: Annotated[bool, Option("--allow-effects", help="Let the draft write, and not only read.")] = False,
) -> object:
    """Run a folder's draft live, and add the run as a case."""
    value, corrected = json_option(text, "--input"), expectation(output, expected)
    return bench.record(folder, value, name=name, expected=corrected, allow_effects=allow_effects)


@command()
def traces(bench: "Workbench", setting: Literal["on", "off"]) -> object:
    """Choose whether the project's runs keep their input, calls and outcome."""
    return bench.keep_traces(setting == "on")


@command()
def prune(
    bench: "Workbench",
    name: Annotated[str | None, Argument(help="Default: every routine of the project.")] = None,
    older_than: Annotated[float, Option(metavar="DAYS", min=0, max=100_000, help="Only the older traces.")] = 0,
) -> object:
    """Erase kept traces."""
    return bench.prune(name, older_than_days=older_than)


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
