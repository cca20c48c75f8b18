"""Changing a routine's requirements without anyone editing its source."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from sqlalchemy import select

from workbench.acceptance.drafting import drafts, try_source
from workbench.acceptance.extending import extended, with_one_withheld
from workbench.authors import Author
from workbench.errors import Refusal
from workbench.operations.authoring import active_routine, evaluation_of, keep_routine
from workbench.operations.drift import folder_of
from workbench.operations.lifecycle import activate_in
from workbench.routines import activation
from workbench.routines.activation import Active
from workbench.routines.evaluation import CaseResult
from workbench.routines.routine import Routine, load_routine
from workbench.routines.standing import owned_state
from workbench.routines.task import Task
from workbench.routines.version import ENTRY
from workbench.store.tables import staged
from workbench.values import short
from workbench.workspace import Workspace

NO_AUTHOR = (
    "Start the command with --model ID or --author COMMAND, or set WORKBENCH_MODEL or WORKBENCH_AUTHOR."
    " In Python, pass `author`."
)


class Revised(Struct):
    """If it `passed`, the version is staged. Without a version, no try passed the visible cases."""

    name: str
    base: str
    task: str
    version: str | None
    passed: bool
    tries: int
    withheld: list[str]
    problems: list[str]
    cases: list[CaseResult]


def revise(
    space: Workspace,
    name: str,
    examples: Sequence[Any] = (),
    *,
    contract: Mapping[str, Any] | None = None,
    author: Author | None = None,
    tries: int = 3,
    expect: str | None = None,
) -> Revised:
    """Add examples, or replace parts of the contract such as `input_schema`, and stage a version that passes."""
    base = active_routine(space, name, expect)
    task = with_one_withheld(base.task, extended(base.task, examples, contract or {}))
    if task.id == base.task.id:
        raise Refusal("too_few_examples", "That adds nothing to the task. Give two new examples, or a changed schema.")
    return stage(space, base, task, author, tries)


def stage(space: Workspace, base: Routine, task: Task, author: Author | None, tries: int = 3) -> Revised:
    """Find a source that passes `task`, starting with that of `base`, and stage it."""
    name = base.name
    visible, code, packages = task.visible(), base.version.code, packages_of(space, base)
    draft = try_source(space.pool, visible, code.sources[ENTRY], code, packages, 0)
    if draft.problems:
        if author is None:
            raise Refusal("invalid_input", f"The source must change, and that needs an author. {NO_AUTHOR}")
        for draft in drafts(space.pool, author, "revise", visible, code, packages, tries):
            if not draft.problems:
                break
    withheld = [case.name for case in task.cases if case.withheld]
    if draft.problems or draft.routine is None:
        return Revised(name, base.version.id, task.id, None, False, draft.number, withheld, draft.problems, [])
    routine = draft.routine.for_task(task)
    keep_routine(space, routine)
    evaluation, project = evaluation_of(space, routine), space.project
    if evaluation.passed:
        with space.store.write() as connection:
            activation.stage(connection, activation.State(project.id, name), routine, base.version.id, space.actor)
    return Revised(
        name,
        base.version.id,
        task.id,
        routine.version.id,
        evaluation.passed,
        draft.number,
        withheld,
        [],
        evaluation.cases,
    )


def packages_of(space: Workspace, routine: Routine) -> Path | None:
    """The node_modules that a routine's packages can be bundled from again."""
    if not (needed := routine.version.code.packages()):
        return None
    root = Path(space.ensure_project().folder)
    folder = (folder_of(space, routine.name) or root).resolve()
    for place in [folder, *(parent for parent in folder.parents if parent.is_relative_to(root))]:
        if any((place / "node_modules" / package).exists() for package in needed):
            return place / "node_modules"
    raise Refusal("not_found", f"{routine.name} bundles {', '.join(needed)}. Install them with npm in {folder}.")


def apply(space: Workspace, name: str, expect: str | None = None, *, version: str | None = None) -> Active:
    """Activate the staged revision, if it is `version` and was made from `expect`, which is active."""
    project = space.project
    with space.store.write() as connection:
        state = owned_state(connection, project.id, name)
        activation.check_expected(connection, state, expect)
        row = connection.execute(select(staged).filter_by(project=project.id, name=name)).first()
        if row is None:
            raise Refusal("not_found", f"{name} has no staged revision. Make one with `workbench revise`.")
        if version is not None and not (version and row.version.startswith(version)):
            raise Refusal(
                "version_conflict", f"The staged revision is now {short(row.version)}. Look at it before you apply it."
            )
        if row.base != state.version:
            cause = f"The staged revision was made from {short(row.base)}, and {short(state.version)} is active now."
            raise Refusal("version_conflict", f"{cause} Revise again.")
        return activate_in(
            space, connection, load_routine(connection, row.version), expect, reason="a revision was applied"
        )
