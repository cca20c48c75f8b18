"""Commands that activate a version, undo that, and pause a routine."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from workbench.interfaces.cli.app import Expect, Name, Version, command, confirm_and_swap
from workbench.interfaces.cli.text import failure_lines, passed_count, short

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.operations.activation import Paused, Pushed
    from workbench.routines.activation import Active

AcceptChanges = Annotated[bool, Option("--accept-changed-cases", help="Allow frozen cases to be dropped or altered.")]


def view_pushed(result: "Pushed") -> Iterator[str]:
    yield from failure_lines(result.cases)
    if result.changed:
        effect = "is now active"
    elif result.passed:
        effect = "was already active"
    else:
        effect = "was not activated"
    yield f"{result.name}: {passed_count(result.cases)}. Version {short(result.version)} {effect}."


@command(view=view_pushed, sandbox=True)
def push(
    bench: "Workbench",
    folder: Path,
    expect: Expect = None,
    accept: AcceptChanges = False,
    allow_undone: Annotated[bool, Option("--allow-undone", help="Bring back a version that was undone.")] = False,
) -> "Pushed":
    """Prepare, submit, evaluate and activate a routine's folder."""
    return confirm_and_swap(
        bench, expect, lambda shown: bench.push(folder, shown, accept_changed_cases=accept, allow_undone=allow_undone)
    )


def view_active(result: "Active") -> Iterator[str]:
    active = f"version {short(result.version)}" if result.version else "nothing"
    yield f"{result.name}: {active} is active."


@command(view=view_active)
def activate(bench: "Workbench", version: Version, expect: Expect = None, accept: AcceptChanges = False) -> "Active":
    """Make a passing version the active one."""
    return confirm_and_swap(bench, expect, lambda shown: bench.activate(version, shown, accept_changed_cases=accept))


@command(view=view_active)
def undo(bench: "Workbench", name: Name, expect: Expect = None) -> "Active":
    """Restore the task and version that were active before."""
    return confirm_and_swap(bench, expect, lambda shown: bench.undo(name, shown))


@command(view=view_active, sandbox=True)
def restore(bench: "Workbench", name: Name, expect: Expect = None) -> "Active":
    """Go back to the bundled version of an episode, mind or effector."""
    return confirm_and_swap(bench, expect, lambda shown: bench.restore(name, shown))


def view_paused(result: "Paused") -> Iterator[str]:
    yield f"{result.name} is {'paused' if result.paused else 'no longer paused'}."


@command(view=view_paused)
def pause(bench: "Workbench", name: Name) -> "Paused":
    """Refuse to run a routine until it is resumed."""
    return bench.pause(name)


@command(view=view_paused)
def resume(bench: "Workbench", name: Name) -> "Paused":
    """Let a paused routine run again."""
    return bench.resume(name)
