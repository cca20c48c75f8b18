"""Starting an episode's folder, and playing it in a scratch copy of the store before it is activated."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Any

from gym.authoring.cases import REAL, case_of
from gym.episodes.calls.registry import CAPABILITIES
from gym.episodes.plan import RunPlan
from gym.episodes.result import Result
from gym.kernel.run import Watcher
from gym.runner import play_plan
from gym.runs.execute import complete
from gym.runs.folders import RUNS
from sandboxes.children import temporary_folder
from workbench import Workbench
from workbench.base.atomic_files import save
from workbench.base.documents import parse_document, read_document
from workbench.base.json_values import encode
from workbench.capabilities.host_types import host_types
from workbench.errors import Refusal
from workbench.operations.folders import Written
from workbench.operations.versions import keep_routine
from workbench.routines.bundled import product_modules
from workbench.routines.compiler.build import compile_file
from workbench.routines.folder import task_file
from workbench.routines.routine import Routine
from workbench.routines.task_checks import MAX_TASK_MB, freeze_task
from workbench.routines.version import ENTRY
from workbench.store.backup import copy_store

TEMPLATE = Path(__file__).with_name("template")


def new_episode(name: str | Path) -> Written:
    """Make a folder with a new episode, which is named after the folder.

    Its task declares every `gym.*` capability, so the author can use any of them without editing the task.
    """
    folder = Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal("invalid_input", f"{folder} already exists. Choose another name.")
    files = {file.stem: file.read_text("utf-8") for file in TEMPLATE.glob("*.txt")}
    verbs = fill(", ".join(sorted(CAPABILITIES)), 116, subsequent_indent="    ", break_on_hyphens=False)
    text = files["task.yaml"].replace("CAPABILITIES", verbs).replace("NAME", encode(folder.resolve().name).decode())
    task = freeze_task(parse_document(text, folder / "task.yaml", "invalid_task", 1), str(folder), draft=True)
    # These copies are only for the editor. A submit always bundles the installed modules.
    files |= {"task.yaml": text, ".types/host.d.ts": host_types()}
    files |= {f".types/{module}.ts": file.read_text("utf-8") for module, file in product_modules().items()}
    for file, content in files.items():
        save(folder / file, content.encode())
    return Written(task.name, str(folder), sorted(files))


def read_draft(bench: Workbench, file: Path) -> Routine:
    """Compile the episode of a task file. Its cases are left out, because they may no longer fit its contract."""
    document = read_document(file, "invalid_task", MAX_TASK_MB)
    if isinstance(document, dict):
        document = document | {"cases": []}
    task = freeze_task(document, str(file), draft=True)
    return Routine(task, compile_file(task, file.with_name(ENTRY), bench.source_root()))


@contextmanager
def scratch_copy(bench: Workbench) -> Iterator[Workbench]:
    """Open a temporary copy of the store."""
    with temporary_folder("gym-draft-") as folder:
        store = Path(folder, "store.db")
        if bench.existing_project():
            copy_store(bench.store, store)
        # If there is no project yet, register the scratch folder, so that nothing is written to the user's folder.
        with Workbench.open(store, bench.source_root() if store.exists() else folder, pool=bench.pool) as scratch:
            scratch.ensure_project()
            yield scratch


def play_for_trace(scratch: Workbench, draft: Routine, seed: int = 0) -> Result:
    """Play the draft with its own minds, to get its trace. The ledger is not kept."""
    with temporary_folder("gym-recording-") as runs:
        plan = RunPlan(episode=draft.name, seed=seed, runs=runs).pinned_in(scratch, draft)
        result = complete(play_plan(scratch.pool, plan))
    if not result.trace:
        raise Refusal("too_large", f"{draft.name} makes too many calls to record. Shorten it.")
    return result


def try_episode(
    bench: Workbench,
    folder: str | Path,
    seed: int = 0,
    runs: str | Path = RUNS,
    watch: Watcher | None = None,
    **options: Any,
) -> Result:
    """Like `play`, but for a folder. The folder's cases are ignored, and the draft gets one that is recorded now."""
    draft = read_draft(bench, task_file(Path(folder)))
    plan = replace(RunPlan.of(draft.name, seed, runs, **options), draft=True)
    with scratch_copy(bench) as scratch:
        recording = play_for_trace(scratch, draft, seed)
        if recording.problem:  # there is no case to record, so play it again to show where it goes wrong
            plan = replace(plan, minds={})
        else:
            cases = [case_of(REAL, recording.trace or b"")]
            draft = draft.for_task(freeze_task(draft.task.document() | {"cases": cases}, str(folder)))
            keep_routine(scratch, draft)
            scratch.evaluate(draft.version.id)
            scratch.activate(draft.version.id, scratch.show(draft.name).version, accept_changed_cases=True)
        return complete(play_plan(scratch.pool, plan.pinned_in(scratch, draft), watch))
