"""Replacing a file so that a reader sees the old one or the new one, never a part."""

import errno
import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from workbench.errors import Refusal

SCRATCH_NAME = re.compile(r"\.workbench-[0-9a-f]{16}")
NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A folder that only its owner can enter. If this process is killed, the next one to use `parent` removes it."""
    _remove_abandoned(parent)
    folder = parent / f".workbench-{os.urandom(8).hex()}"
    folder.mkdir(0o700)
    try:
        with _opened(folder) as descriptor:
            with suppress(OSError):  # on a file system without locks, _remove_abandoned removes nothing
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@lru_cache(256)  # once is enough, and the folder may be large
def _remove_abandoned(parent: Path) -> None:
    with suppress(OSError):
        for name in filter(SCRATCH_NAME.fullmatch, os.listdir(parent)):  # noqa: PTH208
            with suppress(OSError), _opened(parent / name) as descriptor:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if any((parent / name).iterdir()):  # an empty one may be new, and about to be locked
                    shutil.rmtree(parent / name)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield an empty file to write. After the block it replaces `path`, and keeps that file's mode. Raises OSError."""
    if path.exists() and not os.access(path, os.W_OK):  # a rename would ignore the file's permissions
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with suppress(FileExistsError):
        path.parent.mkdir(parents=True)
    with scratch_folder(path.parent) as folder:
        draft = folder / "draft"
        draft.touch(mode, exist_ok=False)
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode & (mode | 0o111))
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def saving(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """`replacing`, for a path that the user named. Raises Refusal."""
    try:
        with replacing(path.resolve(), mode) as draft:
            yield draft
    except OSError as error:
        advice = "Free some space there." if error.errno in NO_SPACE else "Check the path and its rights."
        raise Refusal("invalid_input", f"{path} cannot be written: {error.strerror}. {advice}") from None


def save(path: Path, data: bytes, mode: int = 0o666) -> None:
    with saving(path, mode) as draft:
        draft.write_bytes(data)


def free_path(file: str | Path, force: bool, store: Path | None) -> Path:
    """Check that `file` may be written. With `force` it may exist, but it may never be the store. Raises Refusal."""
    path = Path(file)
    if store and str(path.resolve()).removesuffix("-wal").removesuffix("-shm") == str(store.resolve()):
        raise Refusal("would_overwrite", f"{file} is the store itself. Name another file.")
    if path.exists() and not force:
        raise Refusal("would_overwrite", f"{file} exists. Name another file.").suggesting(
            "To replace it, add {}.", force=True
        )
    return path
