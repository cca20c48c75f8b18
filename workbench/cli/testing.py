"""The `test` command, with its watch mode and its JUnit file."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.cli.app import command, present
from workbench.cli.terminal import report, say
from workbench.errors import Refusal, WorkbenchError

if TYPE_CHECKING:
    from workbench import Workbench

POLL_SECONDS = 0.25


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
    from workbench.cli.views.cases import junit_of
    from workbench.saving import save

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
    from workbench.routines.folders import TASK_FILES, walk
    from workbench.routines.reach import MODULE_SUFFIXES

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
