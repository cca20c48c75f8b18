"""Projects, and the routines in their folders."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.base.terminal import report, say
from workbench.errors import Refusal, WorkbenchError
from workbench.interfaces.cli.app import Name, command, present
from workbench.interfaces.cli.text import columns, failure_lines, passed_count

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.base.junit import Check
    from workbench.operations.folders import Tested, TestReport, Written
    from workbench.operations.status import Status
    from workbench.store.projects import Project

POLL_SECONDS = 0.25


def view_project(result: "Project") -> Iterator[str]:
    yield f"{result.folder} is a project."


@command(view=view_project)
def init(bench: "Workbench") -> "Project":
    """Register this folder, with its subfolders, as a project."""
    return bench.init()


@command(view=view_project)
def move(bench: "Workbench", old_folder: Path) -> "Project":
    """Record that a project has moved to this folder."""
    return bench.move(old_folder)


def view_written(result: "Written") -> Iterator[str]:
    yield f"{result.name}: wrote {', '.join(result.files) or 'nothing'} in {result.folder}."
    if result.packages:
        yield f"It bundles {', '.join(result.packages)}. Install the same releases with npm before you push it."
    if result.source_warning:
        yield result.source_warning


@command(view=view_written)
def new(bench: "Workbench", name: Name) -> "Written":
    """Make a folder with a routine that passes."""
    return bench.new(name)


@command(view=view_written)
def types(bench: "Workbench", folder: Annotated[Path, Argument()] = Path()) -> "Written":
    """Write the editor's types for a folder's schemas."""
    return bench.types(folder)


@command(view=view_written)
def pull(
    bench: "Workbench",
    name: Name,
    folder: Annotated[Path | None, Argument(help="Default: the routine's folder, or a folder with its name.")] = None,
    version: Annotated[str | None, Option(help="A version other than the active one.")] = None,
    force: Annotated[bool, Option("--force", help="Overwrite files that differ.")] = False,
) -> "Written":
    """Write a stored routine to a folder."""
    return bench.pull(name, folder, version=version, force=force)


def view_status(result: "Status") -> Iterator[str]:
    if not result.folders:
        yield "The project has no routine folders. Make one with `workbench new NAME`."
    rows = []
    for one in result.folders:
        lead = "differs in: " if one.state in ("edited", "behind") else ""
        rows.append([one.folder, one.state.replace("_", " "), lead + ", ".join(one.details)])
    yield from columns(rows)
    yield from (f"{one.folder}: {one.source_warning}" for one in result.folders if one.source_warning)


@command(view=view_status)
def status(bench: "Workbench") -> "Status":
    """Show which folders differ from what is active."""
    return bench.status()


def view_report(result: "TestReport") -> Iterator[str]:
    for routine in result.routines:
        yield from failure_lines(routine.cases)
        yield from (f"FAIL {routine.name}: {change}" for change in routine.changes)
        if routine.note:
            yield f"{routine.name}: {routine.note}"
        if routine.error:
            yield f"{routine.folder}: {routine.error['code']}: {routine.error['message']}"
        elif routine.cases:
            yield f"{routine.name}: {passed_count(routine.cases)}."


def report_status(result: "TestReport") -> int:
    if any(routine.error for routine in result.routines):
        return 2
    return 0 if result.passed else 1


@command("test", view=view_report, status=report_status, sandbox=True)
def evaluate_folders(
    bench: "Workbench",
    folders: Annotated[list[Path] | None, Argument(help="Default: the working folder.")] = None,
    against: Annotated[
        str | None, Option(metavar="GIT_REF", help="Fail if a case there was dropped or altered.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    watch: Annotated[bool, Option("--watch", help="Test again whenever a file changes.")] = False,
) -> "TestReport":
    """Evaluate the routines in some folders, and store nothing."""
    from workbench.base.atomic_files import save

    def test_once() -> "TestReport":
        try:
            result = bench.test(*(folders or []), against=against)
        except WorkbenchError as error:
            if junit:  # or CI would show an earlier run's file
                save(junit, junit_of(error))
            raise
        if junit:
            save(junit, junit_of(result))
        return result

    if not watch:
        return test_once()
    watched = [bench.source_root(), *(folders or [])]
    while True:
        seen = _snapshot(watched)
        try:
            present(test_once(), view_report, "--json" in sys.argv)
        except Refusal as refusal:
            report(refusal)
        sys.stdout.flush()
        say("Watching for changes. Ctrl-C stops.", error=True)
        while _snapshot(watched) == seen:
            time.sleep(POLL_SECONDS)


def _snapshot(tops: list[Path]) -> dict[str, tuple[int, int]]:
    """The modification time and size of each file that could change a test's result."""
    from workbench.routines.compiler.imports import MODULE_SUFFIXES
    from workbench.routines.folder import TASK_FILES, walk

    stamps = {}
    for top in tops:
        for folder, files in walk(top):
            is_routine = any(name in files for name in TASK_FILES)
            for name in files:
                if name.endswith((*MODULE_SUFFIXES, *TASK_FILES)) or (is_routine and name.endswith(".json")):
                    with suppress(OSError):
                        status = (folder / name).stat()
                        stamps[os.fspath(folder / name)] = status.st_mtime_ns, status.st_size
    return stamps


def junit_of(result: "TestReport | WorkbenchError") -> bytes:
    from workbench.base.junit import Check, junit

    if isinstance(result, WorkbenchError):
        return junit({"workbench test": [Check(result.code, "error", result.message)]})
    return junit({f"{routine.name} ({routine.folder})": list(_checks(routine)) for routine in result.routines})


def _checks(routine: "Tested") -> Iterator["Check"]:
    from workbench.acceptance.differences import explanation
    from workbench.base.junit import Check

    for case in routine.cases:
        if case.passed:
            yield Check(case.name, "passed")
        else:
            yield Check(case.name, "failure", "\n".join(explanation(case)))
    if routine.note:
        yield Check("the cases ask enough", "skipped", routine.note)
    if routine.changes:
        yield Check("the cases ask enough", "failure", "\n".join(routine.changes))
    if routine.error:
        yield Check(routine.error["code"], "error", routine.error["message"])
