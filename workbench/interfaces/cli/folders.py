"""Commands for routines kept in folders."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.base.terminal import report, say
from workbench.errors import Refusal, WorkbenchError
from workbench.interfaces.cli.app import Name, command, present

if TYPE_CHECKING:
    from workbench import Workbench

POLL_SECONDS = 0.25


@command()
def init(bench: "Workbench") -> object:
    """Register this folder, with its subfolders, as a project."""
    return bench.init()


@command()
def move(bench: "Workbench", old_folder: Path) -> object:
    """Say that a project has moved to this folder."""
    return bench.move(old_folder)


@command()
def new(bench: "Workbench", name: Name) -> object:
    """Make a folder with a routine that passes."""
    return bench.new(name)


@command()
def types(bench: "Workbench", folder: Annotated[Path, Argument()] = Path()) -> object:
    """Write the editor's types for a folder's schemas."""
    return bench.types(folder)


@command()
def pull(
    bench: "Workbench",
    name: Name,
    folder: Annotated[Path | None, Argument(help="Default: the routine's folder, or one of its name.")] = None,
    version: Annotated[str | None, Option(help="Another version than the active one.")] = None,
    force: Annotated[bool, Option("--force", help="Overwrite files that differ.")] = False,
) -> object:
    """Write a stored routine to a folder."""
    return bench.pull(name, folder, version=version, force=force)


@command()
def status(bench: "Workbench") -> object:
    """Show which folders differ from what is active."""
    return bench.status()


@command(sandbox=True)
def diff(
    bench: "Workbench",
    first: Annotated[
        str, Argument(help="A folder, a version or a name. Alone, it is held against the active version.")
    ],
    second: Annotated[str | None, Argument()] = None,
) -> object:
    """Compare versions, and how they treat the kept traces."""
    return bench.diff(first, second)


@command("test", sandbox=True)
def evaluate_folders(
    bench: "Workbench",
    folders: Annotated[list[Path] | None, Argument(help="Default: the working folder.")] = None,
    against: Annotated[
        str | None, Option(metavar="GIT_REF", help="Fail if a case there was dropped or altered.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    watch: Annotated[bool, Option("--watch", help="Test again whenever a file changes.")] = False,
) -> object:
    """Evaluate the routines in some folders, and store nothing."""
    from workbench.base.atomic_files import save
    from workbench.interfaces.cli.views.cases import junit_of

    def once() -> object:
        try:
            result = bench.test(*folders or [], against=against)
        except WorkbenchError as error:
            if junit:  # or CI would show an earlier run's file
                save(junit, junit_of(error))
            raise
        if junit:
            save(junit, junit_of(result))
        return result

    if not watch:
        return once()
    watched = [bench.source_root(), *(folders or [])]
    while True:
        seen = _snapshot(watched)
        try:
            present(once(), "--json" in sys.argv)
        except Refusal as refusal:
            report(refusal)
        sys.stdout.flush()
        say("Watching for changes. Ctrl-C stops.", error=True)
        while _snapshot(watched) == seen:
            time.sleep(POLL_SECONDS)


def _snapshot(tops: list[Path]) -> dict[str, tuple[int, int]]:
    from workbench.routines.compiler.imports import MODULE_SUFFIXES
    from workbench.routines.folder import TASK_FILES, walk

    stamps = {}
    for top in tops:
        for folder, files in walk(top):
            own_data = any(name in files for name in TASK_FILES)
            for name in files:
                if name.endswith((*MODULE_SUFFIXES, *TASK_FILES)) or (own_data and name.endswith(".json")):
                    with suppress(OSError):
                        status = (folder / name).stat()
                        stamps[os.fspath(folder / name)] = status.st_mtime_ns, status.st_size
    return stamps
