"""Evaluating routine folders without storing anything."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct

from workbench.acceptance.scoring import judge_and_score, shortfall
from workbench.acceptance.weakening import weakenings
from workbench.errors import Refusal
from workbench.routines.evaluation import CaseResult
from workbench.routines.folders import is_skipped, read_folder, routine_folders
from workbench.routines.git import tasks_at
from workbench.routines.task import Task
from workbench.workspace import Workspace


class Tested(Struct, omit_defaults=True):
    name: str
    folder: str
    passed: bool
    cases: list[CaseResult]
    changes: list[str] = []  # how it asks less than it did at the commit, or than its contract requires
    note: str | None = None
    error: dict[str, Any] | None = None  # the refusal, for a folder that could not be evaluated


class TestReport(Struct):
    passed: bool
    routines: list[Tested]


def evaluate_folders(space: Workspace, *folders: str | Path, against: str | None = None) -> TestReport:
    """Evaluate every routine at or under `folders`. Among several, one that is refused does not hide the others.

    With `against`, a git commit, a routine also fails if a case that it had there was dropped or altered.
    """
    tops = [path.parent if path.is_file() else path for path in map(Path, folders or ["."])]
    found: dict[Path, Path] = {}
    for top in tops:
        if not (under := list(routine_folders(top))):
            raise Refusal(
                "not_found", f"There is no routine at or under {top}. Name a folder with task.yaml and routine.ts."
            )
        found |= {folder.resolve(): folder for folder in under}
    earlier = {folder: task for top in tops for folder, task in tasks_at(top, against)} if against is not None else {}
    moved = {folder: task for folder, task in earlier.items() if folder not in found and isinstance(task, Task)}
    results = []
    for real, folder in found.items():
        try:
            results.append(_test_folder(space, folder, earlier.get(real), moved))
        except Refusal as refusal:
            if len(found) == 1:
                raise
            results.append(Tested(real.name, str(folder), False, [], error=refusal.document()["error"]))
    for folder, task in moved.items():
        if any(
            folder.is_relative_to(top) and not any(map(is_skipped, folder.relative_to(top).parts))
            for top in map(Path.resolve, tops)
        ):
            results.append(
                Tested(task.name, os.path.relpath(folder), False, [], ["the routine was removed, with its cases"])
            )
    return TestReport(all(result.passed for result in results), results)


def _test_folder(space: Workspace, folder: Path, earlier: Task | str | None, moved: dict[Path, Task]) -> Tested:
    routine = read_folder(folder, space.source_root())
    if earlier is None and (
        origin := next((place for place, task in moved.items() if task.name == routine.name), None)
    ):
        earlier = moved.pop(origin)
    changes = weakenings(earlier, routine.task) if isinstance(earlier, Task) else []
    evaluation = judge_and_score(space.pool, routine)
    changes += filter(None, [shortfall(routine, evaluation)])
    return Tested(
        routine.name,
        str(folder),
        evaluation.passed and not changes,
        evaluation.cases,
        changes,
        note=earlier if isinstance(earlier, str) else None,
    )
