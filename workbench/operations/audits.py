"""Auditing a routine to find what its cases would miss, and making a case of a failure that the audit found."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from workbench.acceptance.audit.fuzzer import Fuzz, Fuzzer
from workbench.acceptance.audit.literals import CopiedLiteral, copied_literals, looks_hard_coded
from workbench.acceptance.audit.mutants import Mutants, mutate
from workbench.acceptance.audit.syntax import Syntax
from workbench.acceptance.judge import judge
from workbench.errors import Refusal
from workbench.operations.diffs import find_routine, names_folder
from workbench.operations.registry import Remote, RemoteAs, Text, operation
from workbench.operations.status import known_folder
from workbench.routines.folder import add_cases, task_file
from workbench.routines.routine import Routine
from workbench.workspace import Workspace

MAX_INPUTS = 100_000
MIN_RUNS_TO_SUSPECT = 20
Seed = Annotated[int, Meta(ge=0, le=2**53 - 1)]


class Audit(Struct):
    """An audit's result. It `passed` unless a fresh input broke the routine, or the score is below the contract's."""

    name: str
    version: str
    seed: int
    passed: bool
    score: float
    mutants: Mutants
    fuzz: Fuzz
    copied_literals: list[CopiedLiteral]
    looks_hard_coded: bool


class Adopted(Struct):
    file: str
    case: str


@operation(remote="audit", scope="author", reads_only=True)
def audit(
    space: Workspace,
    routine: Annotated[str | Path, RemoteAs("routine", Text)],
    *,
    seed: Remote[Seed] = 0,
    inputs: int = 2000,
) -> Audit:
    """Find what the cases of a passing version would miss: surviving mutants, and fresh inputs that break it.

    `routine` is a folder, a version, or a name for its active version. Withheld cases are not used.
    """
    whole, visible = _routine_to_audit(space, routine, inputs)
    syntax = Syntax(visible.version.code)
    mutants = mutate(space.pool, visible, syntax, seed)
    fuzz = Fuzzer(space.pool, visible, seed).run(inputs)
    copied = copied_literals(visible.task, syntax)
    few_answers = fuzz.runs - fuzz.not_judged >= MIN_RUNS_TO_SUSPECT and fuzz.new_outputs <= 2
    suspect = looks_hard_coded(copied, few_answers)
    passed = not fuzz.failures and mutants.score >= whole.contract.min_mutation_score
    return Audit(whole.name, whole.version.id, seed, passed, mutants.score, mutants, fuzz, copied, suspect)


@operation()
def adopt(
    space: Workspace,
    routine: str | Path,
    failure: str,
    expected: Mapping[str, Any],
    *,
    seed: int = 0,
    inputs: int = 2000,
) -> Adopted:
    """Add an audit's failure to the routine's task file, as a case that expects what it should have done."""
    _, visible = _routine_to_audit(space, routine, inputs)
    folder = Path(routine) if names_folder(space, routine) else known_folder(space, visible.name)
    failures = Fuzzer(space.pool, visible, seed).run(inputs).failures
    found = next((one for one in failures if one.id == failure), None)
    if found is None:
        raise Refusal("not_found", f"The audit finds no failure {failure!r}. Audit again, with the same seed.")
    file = task_file(folder)
    name = f"audit {failure}"
    given = {key: value for key, value in found.case.items() if value or key == "input"}
    add_cases(file, {"name": name, **given, "expected": dict(expected)})
    return Adopted(str(file), name)


def _routine_to_audit(space: Workspace, reference: str | Path, inputs: int) -> tuple[Routine, Routine]:
    """The routine, and a copy with only its visible cases. Raises Refusal if it cannot be audited."""
    if not 0 <= inputs <= MAX_INPUTS:
        raise Refusal("invalid_input", f"Give a number of fresh inputs from 0 to {MAX_INPUTS:,}.")
    whole = find_routine(space, reference)
    visible = Routine(whole.task.visible(), whole.version)
    if not visible.task.cases:
        cause = f"Every case of {whole.name} is withheld, so there is none to audit."
        raise Refusal("not_passing", f"{cause} Make one visible.")
    failing = [case.name for case in judge(space.pool, visible).cases if not case.passed]
    if failing:
        what = f"The folder {reference}" if os.path.isdir(reference) else f"That version of {whole.name}"  # noqa: PTH112
        advice = "An audit needs every visible case to pass, so repair it first."
        raise Refusal("not_passing", f"{what} fails the case {failing[0]!r}. {advice}")
    return whole, visible
