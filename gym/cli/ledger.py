"""Checking and printing a run's ledger."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gym.cli.app import app
from workbench.base.terminal import Json, print_json, say


def run_folder(run: Path) -> Path:
    """A run is named by its folder, a file in it, or its name under .runs/gym."""
    from gym.runs.folders import RUNS

    if run.exists():
        return run if run.is_dir() else run.parent
    return under if (under := RUNS / run).is_dir() else run


@app.command()
def ledger(
    run: Annotated[Path, Argument(help="The run's folder.")],
    tag: Annotated[list[str] | None, Option(help="Only the records whose tag starts with this. Repeatable.")] = None,
    as_json: Json = False,
) -> int:
    """Check a run's ledger, and print it. One that was never sealed exits 1."""
    from msgspec import structs

    from gym.kernel.catalog import Catalog
    from gym.kernel.ledger import Ledger

    found, wanted = Ledger(run_folder(run), Catalog()), tuple(tag or [""])
    count = sum(1 for _ in found.lines())  # nothing is printed from a damaged one
    lines = (structs.replace(line, check=None) for line in found.lines() if line.tag.startswith(wanted))
    if as_json:
        print_json(
            {"complete": bool(found.completion), "manifest": found.manifest, "completion": found.completion},
            records=lines,
        )
    else:
        for line in lines:
            say(f"{line.number:>6}  {line.at}  {line.tag}  {bytes(line.event).decode()}")
        state = (
            f"sealed, with the digest {found.completion.digest}"
            if found.completion
            else "not sealed: the run crashed or goes on"
        )
        say(f"{found.manifest.spec}, seed {found.manifest.seed}: {count:,} records are intact. The ledger is {state}.")
    return 0 if found.completion else 1
