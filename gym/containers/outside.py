"""The host's side: build the image, send it one job, and read what came of it."""

import os
import pickle
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from importlib import metadata, resources
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
from packaging.requirements import Requirement

from gym.containers.inside import ANSWER, Answer
from gym.episodes.summary import as_counter
from resident.minds.specs import AnySpec, ModelSpec
from sandboxes.containers import MOUNT, ContainerFailed, Network, built
from workbench.errors import HostFailure, Refusal

BASE = "docker.io/library/python:3.11-slim"
T = TypeVar("T")
PRODUCT = "routine-workbench"
PACKAGES = "sandboxes", "workbench", "engine", "resident", "gym"
EXTRAS = "openai", "stats"
CODE = {".py", ".js", ".ts", ".css"}
TEMPLATES = {".html", ".md"}


def contain(job: Callable[[], T], kind: type[T], folder: Path, minds: Sequence[AnySpec], base: str | None) -> T:
    """`job` is pickled, and sees `folder` as /runs. Its result comes back as JSON, so the host runs nothing of it."""
    models = [mind for mind in minds if isinstance(mind, ModelSpec)]
    variables = {name for model in models for name in _variables(model)}
    try:
        with tempfile.TemporaryDirectory() as context:
            write_context(Path(context))
            with built(Path(context), base or BASE) as image:
                command = ["python", "-c", "from gym.containers.inside import main; main()"]
                status = image.run(command, folder, pickle.dumps(job), sorted(variables), _network(models))
    except ContainerFailed as failure:
        raise HostFailure("container_failed", str(failure)) from None
    if not (file := folder / ANSWER).is_file():
        raise HostFailure("container_failed", f"The container ended with status {status} and no result. See above.")
    answer = msgspec.json.decode(file.read_bytes(), type=Answer)
    file.unlink()
    if answer.error:
        code, message = answer.error
        message = re.sub(rf"(?<!\S){MOUNT}\b", lambda _: str(folder), message)
        raise (Refusal if answer.refused else HostFailure)(code, message)
    return msgspec.json.decode(answer.result, type=kind, dec_hook=as_counter)


def _variables(model: ModelSpec) -> list[str]:
    usual = [] if model.base_url else ["OPENAI_BASE_URL", model.key_env or "OPENAI_API_KEY"]
    return [*usual, *filter(None, [model.key_env])]


def _network(models: list[ModelSpec]) -> Network:
    """None without a model, and the host's own only for a model that is served on its loopback."""
    hosts = {urlsplit(model.base_url or os.environ.get("OPENAI_BASE_URL", "")).hostname for model in models}
    return "host" if hosts & {"localhost", "127.0.0.1", "::1"} else "outside" if models else "none"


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
