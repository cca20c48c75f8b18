"""Evaluating routine folders without storing anything."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from workbench.acceptance.judging import judge
from workbench.errors import Refusal
from workbench.routines.evaluation import CaseResult
from workbench.routines.folders import read_folder, routine_folders
from workbench.workspace import Workspace


class Tested(Struct, omit_defaults=True):
    name: str
    folder: str
    passed: bool
    cases: list[CaseResult]
    error: dict[str, Any] | None = None  # the refusal, for a folder that could not be evaluated


class TestReport(Struct):
    passed: bool
    routines: list[Tested]


def test(space: Workspace, *folders: str | Path) -> TestReport:
    """Evaluate every routine at or under `folders`. Among several, one that is refused does not hide the others."""
    found: dict[Path, Path] = {}
    for top in map(Path, folders or ["."]):
        if not (under := list(routine_folders(top))):
            raise Refusal(
                "not_found", f"There is no routine at or under {top}. Name a folder with task.yaml and routine.ts."
            )
        found |= {folder.resolve(): folder for folder in under}
    root, results = space.source_root(), []
    for folder in found.values():
        try:
            routine = read_folder(folder, root)
        except Refusal as refusal:
            if len(found) == 1:
                raise
            results.append(Tested(folder.resolve().name, str(folder), False, [], refusal.document()["error"]))
        else:
            evaluation = judge(space.pool, routine)
            results.append(Tested(routine.name, str(folder), evaluation.passed, evaluation.cases))
    return TestReport(all(result.passed for result in results), results)
