"""The build context: the product's code, and the versions of its libraries here. Nothing of the user's."""

import shutil
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement

PRODUCT = "routine-workbench"
PACKAGES = "sandboxes", "workbench", "engine", "resident", "gym"
EXTRAS = "openai", "stats"
CODE = {".py", ".js", ".ts", ".css"}
TEMPLATES = {".html", ".md"}


def write_context(folder: Path) -> None:
    shutil.copy(Path(__file__).with_name("Dockerfile"), folder)
    (folder / "requirements.txt").write_text("".join(_requirements()))
    for package in PACKAGES:
        root = Path(str(resources.files(package)))
        for file in filter(_is_code, (path.relative_to(root) for path in root.rglob("*") if path.is_file())):
            target = folder / "product" / package / file
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / file, target)
    about = folder / "product" / "routine_workbench.dist-info"
    about.mkdir()
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {PRODUCT}\nVersion: {metadata.version(PRODUCT)}\n")


def _is_code(file: Path) -> bool:
    """In a clone, someone may have worked inside a package's folder."""
    if any(part.startswith(".") for part in file.parts):
        return False
    return file.suffix in CODE or (file.suffix in TEMPLATES and file.parent.name in ("templates", "minds"))


def _requirements() -> Iterator[str]:
    installed = {one.name.lower().replace("_", "-"): one.version for one in metadata.distributions()}
    for wanted in map(Requirement, metadata.requires(PRODUCT) or []):
        needed = not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in EXTRAS)
        if needed and wanted.name in installed:
            yield f"{wanted.name}=={installed[wanted.name]}\n"
