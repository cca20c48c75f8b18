"""Commands that make a version and put it live."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.interfaces.cli.app import Expect, Name, command, swapping

if TYPE_CHECKING:
    from workbench import Workbench

Version = Annotated[str, Argument(help="A version's ID, or a prefix of it.")]
AcceptChanges = Annotated[bool, Option("--accept-changed-cases", help="Allow frozen cases to be dropped or altered.")]


@command(sandbox=True)
def push(
    bench: "Workbench",
    folder: Path,
    expect: Expect = None,
    accept: AcceptChanges = False,
    allow_undone: Annotated[bool, Option("--allow-undone", help="Bring back a version that was undone.")] = False,
) -> object:
    """Prepare, submit, evaluate and activate a routine's folder."""
    return swapping(
        bench, expect, lambda shown: bench.push(folder, shown, accept_changed_cases=accept, allow_undone=allow_undone)
    )


@command()
def prepare(bench: "Workbench", task_file: Path) -> object:
    """Freeze a contract and its cases as a task."""
    return bench.prepare(task_file)


@command()
def submit(
    bench: "Workbench", task: Annotated[str, Argument(help="A task's ID, or a prefix of it.")], source_file: Path
) -> object:
    """Compile TypeScript into a version of a task, without running it."""
    return bench.submit(task, source_file)


@command(sandbox=True)
def evaluate(bench: "Workbench", version: Version) -> object:
    """Run a version's frozen cases."""
    return bench.evaluate(version)


@command()
def activate(bench: "Workbench", version: Version, expect: Expect = None, accept: AcceptChanges = False) -> object:
    """Make a passing version the active one."""
    return swapping(bench, expect, lambda shown: bench.activate(version, shown, accept_changed_cases=accept))


@command()
def undo(bench: "Workbench", name: Name, expect: Expect = None) -> object:
    """Restore the task and version that were active before."""
    return swapping(bench, expect, lambda shown: bench.undo(name, shown))


@command(sandbox=True)
def restore(bench: "Workbench", name: Name, expect: Expect = None) -> object:
    """Go back to the bundled version of an episode or effector."""
    return swapping(bench, expect, lambda shown: bench.restore(name, shown))
