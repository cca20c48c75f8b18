"""files.read, files.list and files.write, kept inside a granted folder."""

import errno
import os
import shlex
import stat
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from workbench.base.atomic_files import replacing
from workbench.base.documents import MB
from workbench.capabilities.provider import FilesGrant, NothingDone, Plan, as_text, granted, shaped
from workbench.errors import CapabilityError, Denied
from workbench.workspace import Workspace

MAX_FILE_MB = 32
ERROR_CODES = {
    errno.ENOENT: "not_found",
    errno.EISDIR: "not_a_file",
    errno.ENOTDIR: "not_a_folder",
    errno.EACCES: "permission_denied",
    errno.EPERM: "permission_denied",
}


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
    names = [os.fsencode(entry.name) + b"/" * os.path.isdir(entry) for entry in path.iterdir()]  # noqa: PTH112
    try:
        return {"entries": sorted(name.decode() for name in names)}
    except UnicodeDecodeError as error:
        raise CapabilityError(
            "not_text", f"The name {error.object!r} in {request.path} is not UTF-8. Rename it."
        ) from None


def _write(request: Write, path: Path) -> dict[str, str]:
    if request.path.endswith("/") or (path.exists() and not path.is_file()):
        raise NothingDone("not_a_file", f"{request.path} is not a regular file.")
    if len(data := request.text.encode()) > MAX_FILE_MB * MB:
        raise NothingDone("too_large", f"The text for {request.path} is larger than {MAX_FILE_MB} MB. Split it.")
    with replacing(path) as draft:
        draft.write_bytes(data)
    return {}


VERBS: dict[str, tuple[type[Place], Callable[[Any, Path], Any]]] = {
    "files.read": (Read, _read),
    "files.list": (Place, _list),
    "files.write": (Write, _write),
}


def plan(space: Workspace, routine: str, name: str, call_input: Any) -> Plan:
    shape, verb = VERBS[name]
    request, writes = shaped(call_input, shape), shape is Write
    folder = granted_folder(space, routine, request.root, writes)
    if "\0" in request.path or len(request.path) > 4096:
        raise CapabilityError("invalid_input", "The path is too long, or holds a NUL character.")
    path = Path(os.path.realpath(folder / os.fsdecode(request.path.encode())))
    climbs = os.path.normpath(request.path).partition("/")[0] in ("", "..")
    # realpath stops following links at a loop, so a path that it has not settled could still lead out.
    if climbs or os.path.realpath(path) != str(path) or not path.is_relative_to(folder):
        advice = "Use a relative path inside it."
        raise Denied(f"{request.path!r} leads outside the folder granted as {request.root!r}. {advice}")

    def carry_out() -> Any:
        try:
            return verb(request, path)
        except OSError as error:  # its own message would give a path of this machine
            raise NothingDone(
                ERROR_CODES.get(error.errno or 0, "io_error"), f"{request.path}: {error.strerror}."
            ) from None

    return Plan(f"{request.root}:{request.path}", writes, carry_out)


def access(name: str, call_input: Any) -> str:
    shape, _ = VERBS[name]
    return f"files:{shaped(call_input, shape).root}:{'write' if shape is Write else 'read'}"


def granted_folder(space: Workspace, routine: str, root: str, writes: bool) -> Path:
    """Raises Denied."""
    command = f"workbench grant files {shlex.quote(root[:100])} FOLDER{' --write' if writes else ''}"
    grant = granted(space, routine, FilesGrant, root, command)
    if writes and not grant.write:
        raise Denied(f"The files grant {root!r} is for reading only. To allow writing: {command}")
    folder = Path(space.project.folder, grant.folder)
    if not folder.is_dir():
        raise Denied(f"The folder granted as {root!r} is gone. Grant it again: {command}")
    return folder
