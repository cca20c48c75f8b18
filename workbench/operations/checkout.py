"""Starting a routine's folder, and writing the types that an editor needs."""

from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct

from workbench.documents import parse_document, read_text
from workbench.errors import Refusal
from workbench.routines.compiling import MAX_SOURCE_MB
from workbench.routines.folders import task_file
from workbench.routines.freezing import freeze_task, read_task
from workbench.routines.task import Contract
from workbench.routines.typings import typings
from workbench.routines.version import ENTRY
from workbench.saving import saving
from workbench.values import encode
from workbench.workspace import Workspace

PACKAGE = Path(__file__).parents[1]


class Written(Struct):
    name: str
    folder: str
    files: list[str]
    packages: list[str] = []  # to be installed before the folder is pushed
    source_warning: str | None = None  # if it is not proved that the pulled version runs this source


def _template(name: str) -> str:
    return (PACKAGE / "templates" / "routine" / f"{name}.txt").read_text("utf-8")


def editor_files(folder: Path, contract: Contract) -> dict[str, str]:
    files = {"types.d.ts": typings(contract), "host.d.ts": (PACKAGE / "host.d.ts").read_text("utf-8")}
    # A file is ours to replace only if it starts as ours does.
    ours = {
        name: text for name, text in files.items() if _text_at(folder / name, text).startswith(text.partition("\n")[0])
    }
    return ours if (folder / "tsconfig.json").exists() else ours | {"tsconfig.json": _template("tsconfig.json")}


def _text_at(path: Path, otherwise: str) -> str:
    return read_text(path, "invalid_source", MAX_SOURCE_MB) if path.exists() else otherwise


def write_files(name: str, folder: Path, files: dict[str, str]) -> Written:
    """No file is replaced until every one has been written beside its place."""
    with ExitStack() as drafts:
        for file, text in files.items():
            drafts.enter_context(saving(folder / file)).write_bytes(text.encode())
    return Written(name, str(folder), sorted(files))


def new(space: Workspace, name: str | Path) -> Written:
    """Make a folder with a routine that passes. The routine is named after the folder."""
    folder = Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal("invalid_input", f"{folder} already exists. Choose another name.")
    text = _template("task.yaml").replace("NAME", encode(folder.resolve().name).decode())
    task = freeze_task(parse_document(text, folder / "task.yaml", "invalid_task", 1), str(folder))
    return write_files(
        task.name, folder, {"task.yaml": text, ENTRY: _template(ENTRY)} | editor_files(folder, task.contract)
    )


def types(space: Workspace, folder: str | Path = ".") -> Written:
    """Write `Host`, `Input` and `Output` for the editor, from the folder's task."""
    task = read_task(task_file(Path(folder)), draft=True)
    return write_files(task.name, Path(folder), editor_files(Path(folder), task.contract))
