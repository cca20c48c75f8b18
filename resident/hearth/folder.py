"""A hearth on disk. Whoever has it open holds its lease, which the system releases if the process dies."""

import fcntl
import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import msgspec
from msgspec import Struct

from resident.hearth.state import Entry, Settled, State
from resident.identity import Identity
from workbench.base.atomic_files import replacing, save
from workbench.base.json_values import encode
from workbench.errors import HostFailure, Refusal

LEDGER = "ledger.jsonl"
CHECKPOINT = "checkpoint.json"
IDENTITY = "identity.json"
GIFTS = "gifts"
_ENTRY = msgspec.json.Decoder(Entry)
MAX_GIFT = 16_000
_NAME = re.compile(r"\w[\w .-]{0,59}")


class _Checkpoint(Struct):
    format: Literal[1]
    size: int
    digest: str  # of the ledger's first `size` bytes
    state: State


def check_is_hearth(folder: Path) -> None:
    if not (folder / LEDGER).is_file():
        raise Refusal("not_found", f"{folder} is not a hearth. Make one with `python -m resident create`.")


def replayed(ledger: bytes, state: State | None = None) -> State:
    """Apply the ledger's entries to `state`, or to a new one. Raises HostFailure if the ledger is damaged."""
    state = state or State()
    try:
        for line in ledger.splitlines():
            state.apply(_ENTRY.decode(line))
        if state.name:
            return state
    except (ValueError, KeyError, TypeError):
        pass
    raise HostFailure("corrupt", "The hearth's ledger is damaged, or of another format. Import a package of it.")


def read_state(folder: Path) -> tuple[State, bytes]:
    """Return the state and the ledger's complete lines, without a lease. A checkpoint that does not fit is ignored."""
    check_is_hearth(folder)
    ledger = (folder / LEDGER).read_bytes()
    ledger = ledger[: ledger.rfind(b"\n") + 1]
    with suppress(OSError, ValueError):
        saved = msgspec.json.decode((folder / CHECKPOINT).read_bytes(), type=_Checkpoint)
        if hashlib.sha256(ledger[: saved.size]).hexdigest() == saved.digest:
            return replayed(ledger[saved.size :], saved.state), ledger
    return replayed(ledger), ledger


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a private draft folder, which is renamed to `folder` only if the block succeeds."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal("would_overwrite", f"{folder} already exists. Name a new folder.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".hearth-", dir=folder.parent) as scratch:
            draft = Path(scratch, "hearth")
            draft.mkdir(0o700)
            (draft / GIFTS).mkdir()
            yield draft
            draft.rename(folder)
    except OSError as error:
        raise Refusal("invalid_input", f"{folder} cannot be made: {error.strerror}. Check the path.") from None


def settle(draft: Path, name: str, identity: Identity, earlier: bytes = b"", synthetic: bool = False) -> None:
    """Write a new hearth's ledger: the `earlier` entries, then one that gives it this name and identity."""
    entry = Settled(name, identity.public_key, secrets.token_hex(8), synthetic)
    with replacing(draft / LEDGER, 0o600) as file:
        file.write_bytes(earlier + encode(entry) + b"\n")


def create(folder: Path, name: str, host_key: Path | None = None, synthetic: bool = False) -> Identity:
    with staging(folder) as draft:
        identity = Identity.open(draft / IDENTITY, host_key)
        settle(draft, name, identity, synthetic=synthetic)
    return identity


class Hearth:
    """An open hearth. Close it to write a checkpoint and release the lease.

    If it is not `durable`, its entries survive a crash but not a power cut.
    """

    def __init__(self, folder: Path, durable: bool = True) -> None:
        check_is_hearth(folder)
        self.folder = folder
        self._durable = durable
        self._file = (folder / LEDGER).open("ab")
        try:
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Refusal("hearth_in_use", f"Another host holds the lease of {folder}. Stop it first.") from None
            self.state, ledger = read_state(folder)
            self._file.truncate(len(ledger))  # a line that a crash cut short was never acted on
        except BaseException:
            self._file.close()
            raise
        self._size = len(ledger)
        self._digest = hashlib.sha256(ledger)

    def identity(self, host_key: Path | None) -> Identity:
        file = self.folder / IDENTITY
        identity = Identity.open(file, host_key) if file.exists() else None
        if identity is None or identity.public_key != self.state.public_key:
            raise Refusal("wrong_identity", f"{file} is missing, or is not {self.state.name}'s. Restore it.")
        return identity

    def append(self, entry: Entry) -> None:
        line = encode(entry) + b"\n"
        try:
            self._file.write(line)
            self._file.flush()
            if self._durable:
                os.fsync(self._file.fileno())
        except OSError as error:
            raise HostFailure("hearth_failed", f"{self.folder} cannot be written: {error.strerror}.") from error
        self._size += len(line)
        self._digest.update(line)
        self.state.apply(entry)

    def entries(self) -> Iterator[Entry]:
        with (self.folder / LEDGER).open("rb") as file:
            yield from map(_ENTRY.decode, file)

    def checkpoint(self) -> None:
        # The state can be rebuilt from the ledger, so a checkpoint that cannot be written costs only time.
        with suppress(OSError), replacing(self.folder / CHECKPOINT, 0o600) as draft:
            draft.write_bytes(encode(_Checkpoint(1, self._size, self._digest.hexdigest(), self.state)))

    def close(self) -> None:
        with suppress(OSError), self._file:
            self.checkpoint()


def leave_gift(hearth: Path, name: str, text: str) -> None:
    check_is_hearth(hearth)
    if not _NAME.fullmatch(name):
        raise Refusal("invalid_input", "A gift's name is up to 60 letters, digits, spaces, dots and dashes. Rename it.")
    if len(text) > MAX_GIFT:
        raise Refusal("too_large", f"A gift holds up to {MAX_GIFT:,} characters. Shorten it.")
    if (hearth / GIFTS / name).exists():
        raise Refusal("would_overwrite", "The resident already has a gift of that name. Choose another.")
    save(hearth / GIFTS / name, text.encode(), 0o600)


def gift_names(hearth: Path) -> list[str]:
    return sorted(file.name for file in (hearth / GIFTS).glob("*") if _NAME.fullmatch(file.name) and file.is_file())


def gift_text(hearth: Path, name: str) -> str:
    return (hearth / GIFTS / name).read_bytes().decode(errors="replace")[:MAX_GIFT]
