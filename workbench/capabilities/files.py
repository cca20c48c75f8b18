"""files.read, files.list and files.write, kept inside a granted folder."""

import codecs
import errno
import os
import secrets
import shlex
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from workbench.capabilities.grants import FilesGrant, granted
from workbench.documents import MB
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
# Python knows these as codecs, but no file is saved in them, and some take quadratic time.
NOT_ENCODINGS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined"}


class Place(Struct, forbid_unknown_fields=True):
    root: str
    path: str


class Read(Place):
    encoding: str = "utf-8"


class Write(Place):
    text: str


P = TypeVar("P", bound=Place)


def read(space: Workspace, routine: str, call_input: Any) -> dict[str, str]:
    with _inside_grant(space, routine, call_input, Read) as (request, path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a named pipe would wait for ever
            raise CapabilityError("not_a_file", f"{request.path} is not a regular file.")
        if status.st_size > MAX_FILE_MB * MB:
            raise CapabilityError("too_large", f"{request.path} is larger than {MAX_FILE_MB} MB. Split it.")
        data = path.read_bytes()
    try:
        if codecs.lookup(request.encoding).name in NOT_ENCODINGS:
            raise LookupError
        return {"text": data.decode(request.encoding).removeprefix("\ufeff")}
    except UnicodeError:
        advice = 'Save it as UTF-8, or give its `encoding`, such as "windows-1252" or "utf-16".'
        raise CapabilityError("not_text", f"{request.path} is not {request.encoding} text. {advice}") from None
    except (LookupError, ValueError):
        raise CapabilityError("invalid_input", f"{request.encoding!r} is not a known `encoding`.") from None


def list_folder(space: Workspace, routine: str, call_input: Any) -> dict[str, list[str]]:
    with _inside_grant(space, routine, call_input, Place) as (_, path), os.scandir(path) as entries:
        return {"entries": sorted(entry.name + "/" * os.path.isdir(entry) for entry in entries)}  # noqa: PTH112


def write(space: Workspace, routine: str, call_input: Any) -> dict[str, str]:
    """A reader sees the old file or the new one, never a part."""
    with _inside_grant(space, routine, call_input, Write) as (request, path):
        if request.path.endswith("/") or (path.exists() and not path.is_file()):
            raise CapabilityError("not_a_file", f"{request.path} is not a regular file.")
        data = request.text.encode()
        if len(data) > MAX_FILE_MB * MB:
            raise CapabilityError(
                "too_large", f"The text for {request.path} is larger than {MAX_FILE_MB} MB. Split it."
            )
        if path.exists() and not os.access(path, os.W_OK):  # a rename would not ask
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with suppress(FileExistsError):
            path.parent.mkdir(parents=True)
        draft = path.with_name(f".workbench-{secrets.token_hex(8)}")
        try:
            with draft.open("xb") as file:
                with suppress(FileNotFoundError):
                    draft.chmod(stat.S_IMODE(path.stat().st_mode) & 0o777)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return {}


@contextmanager
def _inside_grant(space: Workspace, routine: str, call_input: Any, shape: type[P]) -> Iterator[tuple[P, Path]]:
    """Yields the request and its real path. System errors inside become codes, with no path of this machine."""
    try:
        request = msgspec.convert(call_input, shape)
    except msgspec.ValidationError as error:
        raise CapabilityError("invalid_input", f"{error}. It takes {', '.join(shape.__struct_fields__)}.") from None
    command = f"workbench grant files {shlex.quote(request.root[:100])} FOLDER{' --write' if shape is Write else ''}"
    grant = granted(space, routine, FilesGrant, request.root, command)
    if shape is Write and not grant.write:
        raise Denied(f"The files grant {request.root!r} is for reading only. To allow writing: {command}")
    if "\0" in request.path or len(request.path) > 4096:
        raise CapabilityError("invalid_input", "The path is too long, or holds a NUL character.")
    folder = Path(space.project.folder, grant.folder)
    path = Path(os.path.realpath(folder / request.path))
    climbs = os.path.normpath(request.path).partition("/")[0] in ("", "..")
    # realpath stops following links at a loop, so a path that it has not settled could still lead out.
    if climbs or os.path.realpath(path) != str(path) or not path.is_relative_to(folder):
        raise Denied(
            f"{request.path!r} leads outside the folder granted as {request.root!r}. Use a relative path inside it."
        )
    if not folder.is_dir():
        raise Denied(f"The folder granted as {request.root!r} is gone. Grant it again: {command}")
    try:
        yield request, path
    except OSError as error:
        raise CapabilityError(
            ERROR_CODES.get(error.errno or 0, "io_error"), f"{request.path}: {error.strerror}."
        ) from None
