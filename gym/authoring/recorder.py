"""Writing an episode's recorded cases into its task file."""

import codecs
from pathlib import Path

from msgspec import Struct

from gym.authoring.cases import REAL, Case, case_of, is_unedited, misbehaving_case, misbehaviours, with_cases
from gym.authoring.drafts import play_for_trace, read_draft, scratch_copy
from workbench import Workbench
from workbench.base.atomic_files import save
from workbench.base.documents import parse_document, read_text
from workbench.errors import Refusal
from workbench.operations.versions import keep_routine
from workbench.routines.folder import task_file
from workbench.routines.task_checks import MAX_TASK_MB, freeze_task


class CheckChange(Struct):
    """Each side is "passed", "failed", or None where the check did not exist."""

    name: str
    before: str | None
    after: str | None


class Recorded(Struct):
    name: str
    passed: bool
    written: list[str]
    kept: list[str]  # the cases that were written or edited by hand
    changes: list[CheckChange]
    failing_checks: list[str]
    failing_cases: list[str]


def record_episode(bench: Workbench, folder: str | Path) -> Recorded:
    """Record the episode's cases, and write them into its task file. The store does not change.

    If it raises Refusal, the file does not change either.
    """
    file = task_file(Path(folder))
    draft = read_draft(bench, file)
    original = file.read_bytes()
    text = read_text(file, "invalid_task", MAX_TASK_MB)
    document = parse_document(text, file, "invalid_task", MAX_TASK_MB)
    before = document.get("cases") or []
    if not (
        isinstance(before, list) and all(isinstance(case, dict) and type(case.get("name")) is str for case in before)
    ):
        raise Refusal("invalid_task", f"{file}: `cases` must be a list, and each case must have a name. Correct it.")
    old = [case for case in before if is_unedited(case)]
    kept = [case for case in before if not is_unedited(case)]
    with scratch_copy(bench) as scratch:
        result = play_for_trace(scratch, draft)
        if result.problem:
            raise Refusal("not_passing", f"{draft.name} ends with {result.problem} See `gym try {folder}`.")
        real = case_of(REAL, result.trace or b"")
        made = [real, *(misbehaving_case(scratch.pool, draft, real, one) for one in misbehaviours(file.parent))]
        new = [case for case in made if case["name"] not in {one["name"] for one in kept}]
        document = document | {"cases": [*kept, *new]}
        routine = draft.for_task(freeze_task(document, str(file)))
        keep_routine(scratch, routine)
        failing = [case.name for case in scratch.evaluate(routine.version.id).cases if not case.passed]
    written = []
    if [case["name"] for case in new] != [case["name"] for case in old]:
        written = [case["name"] for case in new]
        edited = with_cases(text, file, document, old, new).replace("\n", "\r\n" if b"\r\n" in original else "\n")
        if file.read_bytes() != original:
            raise Refusal("would_overwrite", f"{file} was saved meanwhile. Try again.")
        save(file, edited.encode("utf-8-sig" if original.startswith(codecs.BOM_UTF8) else "utf-8"))
    earlier = next((case for case in [*old, *kept] if case.get("origin") == "recorded"), None)
    was, now = _verdicts(earlier), _verdicts(real)
    changes = [CheckChange(name, was.get(name), now.get(name)) for name in was | now if was.get(name) != now.get(name)]
    return Recorded(
        name=draft.name,
        passed=result.verdict == "passed" and not failing,
        written=written,
        kept=[case["name"] for case in kept],
        changes=changes,
        failing_checks=[check.name for check in result.checks if not check.passed],
        failing_cases=failing,
    )


def _verdicts(case: Case | None) -> dict[str, str]:
    match case:
        case {"expected": {"output": {"checks": list(checks)}}}:
            return {check.get("name"): "passed" if check.get("passed") else "failed" for check in checks}
    return {}
