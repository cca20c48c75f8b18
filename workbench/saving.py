"""Replacing a file so that a reader sees the old one or the new one, never a part."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.errors import Refusal


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yields an empty draft, which takes the place of `path` and keeps its mode. Raises OSError."""
    if path.exists() and not os.access(path, os.W_OK):  # a rename would not ask
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with suppress(FileExistsError):
        path.parent.mkdir(parents=True)
    draft = path.with_name(f".workbench-{os.urandom(8).hex()}")
    draft.touch(mode, exist_ok=False)
    try:
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode & (mode | 0o111))
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def saving(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """`replacing`, for a path that the user named. Raises Refusal."""
    try:
        with replacing(path.resolve(), mode) as draft:
            yield draft
    except OSError as error:
        raise Refusal(
            "invalid_input", f"{path} cannot be written: {error.strerror}. Check the path and its rights."
        ) from None


def save(path: Path, data: bytes, mode: int = 0o666) -> None:
    with saving(path, mode) as draft:
        draft.write_bytes(data)


def free_path(file: str | Path, force: bool, store: Path | None) -> Path:
    """A path to save to. `force` lets it be an existing file, but never the store. Raises Refusal."""
    path = Path(file)
    if store and str(path.resolve()).removesuffix("-wal").removesuffix("-shm") == str(store.resolve()):
        raise Refusal("would_overwrite", f"{file} is the store itself. Name another file.")
    if path.exists() and not force:
        raise Refusal("would_overwrite", f"{file} exists. Name another file.").suggesting(
            "To replace it, add {}.", force=True
        )
    return path
