"""A new episode's folder."""

from pathlib import Path
from textwrap import fill

from gym.episodes.capabilities.registry import CAPABILITIES
from workbench.base.atomic_files import save
from workbench.base.documents import parse_document
from workbench.base.json_values import encode
from workbench.errors import Refusal
from workbench.operations.folders import PACKAGE, Written
from workbench.routines.bundled import product_modules
from workbench.routines.task_checks import freeze_task

TEMPLATE = Path(__file__).with_name("template")


def new_episode(name: str | Path) -> Written:
    """The episode is named after the folder. It declares every verb, so that writing it needs no edit of its task."""
    folder = Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal("invalid_input", f"{folder} already exists. Choose another name.")
    files = {file.stem: file.read_text("utf-8") for file in TEMPLATE.glob("*.txt")}
    verbs = fill(", ".join(sorted(CAPABILITIES)), 116, subsequent_indent="    ", break_on_hyphens=False)
    text = files["task.yaml"].replace("CAPABILITIES", verbs).replace("NAME", encode(folder.resolve().name).decode())
    task = freeze_task(parse_document(text, folder / "task.yaml", "invalid_task", 1), str(folder), draft=True)
    # Copies for the editor alone: a submit always bundles the installed modules.
    types = [PACKAGE / "host.d.ts", *product_modules().values()]
    files |= {"task.yaml": text} | {f".types/{file.name}": file.read_text("utf-8") for file in types}
    for file, content in files.items():
        save(folder / file, content.encode())
    return Written(task.name, str(folder), sorted(files))
