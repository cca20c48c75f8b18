"""The host's side: build the image, send it one job, and read its result."""

import pickle
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from importlib import metadata, resources
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
from packaging.requirements import Requirement

from gym.containers.inside import ANSWER, Answer
from gym.episodes.summary import as_counter
from resident.minds.specs import AnySpec
from sandboxes.children import temporary_folder
from sandboxes.containers import MOUNT, ContainerFailed, Network, temporary_image
from workbench.errors import HostFailure

BASE = "docker.io/library/python:3.11-slim"
T = TypeVar("T")
PRODUCT = "routine-workbench"
PACKAGES = "sandboxes", "workbench", "engine", "resident", "gym"
EXTRAS = "openai", "stats"
CODE = {".py", ".js", ".ts", ".css"}
TEMPLATES = {".html", ".md"}


def contain(job: Callable[[], T], kind: type[T], folder: Path, minds: Sequence[AnySpec], base: str | None) -> T:
    """Run `job` in a container, where `folder` is mounted as /runs. Raises HostFailure, or the job's own error.

    The job is sent as a pickle. Its result comes back as JSON, so the container cannot make the host run code.
    """
    variables = {name for mind in minds for name in mind.variables()}
    try:
        with temporary_folder("gym-context-") as context:
            write_context(context)
            with temporary_image(context, base or BASE) as image:
                command = ["python", "-c", "from gym.containers.inside import main; main()"]
                status = image.run(command, folder, pickle.dumps(job), sorted(variables), _network(minds))
    except ContainerFailed as failure:
        raise HostFailure("container_failed", str(failure)) from None
    if not (file := folder / ANSWER).is_file():
        raise HostFailure("container_failed", f"The container ended with status {status} and no result. See above.")
    answer = msgspec.json.decode(file.read_bytes(), type=Answer)
    file.unlink()
    if answer.error:
        message = re.sub(rf"(?<!\S){MOUNT}\b", lambda _: str(folder), answer.error.message)
        raise answer.error._replace(message=message).error()
    return msgspec.json.decode(answer.result, type=kind, dec_hook=as_counter)


def _network(minds: Sequence[AnySpec]) -> Network:
    """The container gets a network only if a mind calls a URL, and the host's network only for a loopback URL."""
    hosts = {urlsplit(url).hostname for mind in minds if (url := mind.endpoint())}
    if hosts & {"localhost", "127.0.0.1", "::1"}:
        return "host"
    return "outside" if hosts else "none"


def write_context(folder: Path) -> None:
    """Write what the image is built from: the Dockerfile, the list of libraries and the product's code."""
    shutil.copy(Path(__file__).with_name("Dockerfile"), folder)
    (folder / "requirements.txt").write_text("".join(_requirements()))
    for package in PACKAGES:
        root = Path(str(resources.files(package)))
        files = [path.relative_to(root) for path in root.rglob("*") if path.is_file()]
        for file in filter(_is_code, files):
            target = folder / "product" / package / file
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / file, target)
    about = folder / "product" / "routine_workbench.dist-info"
    about.mkdir()
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {PRODUCT}\nVersion: {metadata.version(PRODUCT)}\n")


def _is_code(file: Path) -> bool:
    """Whether a file is the product's. In a clone, a package's folder may also hold the user's private files."""
    if any(part.startswith(".") for part in file.parts):
        return False
    return file.suffix in CODE or (file.suffix in TEMPLATES and file.parent.name in ("templates", "minds"))


def _requirements() -> Iterator[str]:
    installed = {one.name.lower().replace("_", "-"): one.version for one in metadata.distributions()}
    for wanted in map(Requirement, metadata.requires(PRODUCT) or []):
        needed = not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in EXTRAS)
        if needed and wanted.name in installed:
            yield f"{wanted.name}=={installed[wanted.name]}\n"
