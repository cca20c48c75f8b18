"""files.read, files.list and files.write, kept inside a granted folder."""

import errno
import os
import stat
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from workbench.base.atomic_files import replacing
from workbench.base.documents import MB
from workbench.capabilities.provider import (
    Capability,
    Grant,
    GrantName,
    LiveCall,
    Need,
    NothingDone,
    Plan,
    Provider,
    Routines,
    Writable,
    as_text,
)
from workbench.capabilities.secrets import Secrets
from workbench.errors import CapabilityError, Denied, Refusal

if TYPE_CHECKING:
    from workbench.workspace import Workspace

MAX_FILE_MB = 32
ERROR_CODES = {
    errno.ENOENT: "not_found",
    errno.EISDIR: "not_a_file",
    errno.ENOTDIR: "not_a_folder",
    errno.EACCES: "permission_denied",
    errno.EPERM: "permission_denied",
}


_cached_path = lru_cache(maxsize=64)(Path)  # every call needs its folder, and a Path is slow to make


class FilesGrant(Grant, tag="files", kw_only=True):
    folder: str  # relative to the project's folder, if it is inside the project
    write: bool

    @classmethod
    def example_arguments(cls, right: str) -> str:
        return "FOLDER" if right == "read" else "FOLDER --write"

    def right(self) -> str:
        return f"read and write {self.folder}" if self.write else f"read {self.folder}"

    def path(self, space: "Workspace") -> Path:
        return _cached_path(space.project.folder, self.folder)

    def refusal(self, space: "Workspace", right: str, secrets: Secrets) -> str | None:
        if right != "read" and not self.write:
            return "is for reading only"
        if not self.path(space).is_dir():
            return "names a folder that is gone"
        return None


def grant_files(
    space: "Workspace", root: GrantName, folder: str | Path, *, write: Writable = False, routines: Routines = ()
) -> FilesGrant:
    """Let routines read a folder."""
    from workbench.store.projects import stored_path

    path = Path(folder).expanduser()
    if not path.is_dir():
        raise Refusal("not_found", f"{path} is not a folder. Name one that exists.")
    return FilesGrant(name=root, routines=list(routines), folder=stored_path(space.project, path), write=write)


class Place(Struct, forbid_unknown_fields=True):
    root: str
    path: str


class Read(Place):
    encoding: str = "utf-8"


class Write(Place):
    text: str


def _read(request: Read, path: Path) -> dict[str, str]:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # opening a named pipe would wait for ever
        raise CapabilityError("not_a_file", f"{request.path} is not a regular file.")
    if status.st_size > MAX_FILE_MB * MB:
        raise CapabilityError("too_large", f"{request.path} is larger than {MAX_FILE_MB} MB. Split it.")
    return {"text": as_text(path.read_bytes(), request.encoding, request.path)}


def _list(request: Place, path: Path) -> dict[str, list[str]]:
    # Unlike Path.is_dir, os.path.isdir does not raise for an entry that cannot be examined.
    names = [os.fsencode(entry.name + "/" if os.path.isdir(entry) else entry.name) for entry in path.iterdir()]  # noqa: PTH112
    try:
        return {"entries": sorted(name.decode() for name in names)}
    except UnicodeDecodeError as error:
        raise CapabilityError(
            "not_text", f"The name {error.object!r} in {request.path} is not UTF-8. Rename it."
        ) from None


def _write(request: Write, path: Path) -> dict[str, str]:
    if request.path.endswith("/") or (path.exists() and not path.is_file()):
        raise NothingDone("not_a_file", f"{request.path} is not a regular file.")
    data = request.text.encode()
    if len(data) > MAX_FILE_MB * MB:
        raise NothingDone("too_large", f"The text for {request.path} is larger than {MAX_FILE_MB} MB. Split it.")
    with replacing(path) as draft:
        draft.write_bytes(data)
    return {}


CAPABILITIES = {
    "files.read": Capability(Read, "{ text: string }", reads_files=True),
    "files.list": Capability(Place, "{ entries: string[] }", reads_files=True),
    "files.write": Capability(Write, "{}", right="write"),
}
ACTIONS: dict[type[Place], Callable[[Any, Path], Any]] = {Read: _read, Place: _list, Write: _write}


def need(name: str, request: Place) -> Need:
    return Need(request.root, CAPABILITIES[name].right)


def plan(call: LiveCall) -> Plan:
    request: Place = call.input
    path = _path_inside(call.grant.path(call.space), request)

    def carry_out() -> Any:
        try:
            return ACTIONS[type(request)](request, path)
        except OSError as error:  # its own message would give a path of this machine
            code = ERROR_CODES.get(error.errno or 0, "io_error")
            raise NothingDone(code, f"{request.path}: {error.strerror}.") from None

    return Plan(f"{request.root}:{request.path}", isinstance(request, Write), carry_out)


def _path_inside(folder: Path, request: Place) -> Path:
    if "\0" in request.path or len(request.path) > 4096:
        raise CapabilityError("invalid_input", "The path is too long, or holds a NUL character.")
    path = Path(os.path.realpath(folder / os.fsdecode(request.path.encode())))
    starts_outside = os.path.normpath(request.path).partition("/")[0] in ("", "..")
    # realpath stops following links at a loop. If a second call changes the path, it could still lead outside.
    if starts_outside or os.path.realpath(path) != str(path) or not path.is_relative_to(folder):
        advice = "Use a relative path inside it."
        raise Denied(f"{request.path!r} leads outside the folder granted as {request.root!r}. {advice}")
    return path


PROVIDER = Provider(CAPABILITIES, need, plan, FilesGrant, grant_files, usual_error="not_found")
