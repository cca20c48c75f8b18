"""A batch on disk. A member is done when its member.json exists, because that file is written last."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from filelock import FileLock, Timeout
from msgspec import Meta, Struct, field

from gym.batches.bundle import Bundle
from gym.batches.experiment import Member
from gym.batches.process import BUNDLE
from gym.batches.scores import MemberResult, decode_result
from resident.defaults import DEFAULT_TOKENS
from workbench.base.atomic_files import replacing
from workbench.base.json_values import encode
from workbench.errors import HostFailure, Refusal

ORIGIN, RESULT, RETRIED, LOCK = "batch.json", "member.json", "retried", ".lock"
Count = Annotated[int, Meta(ge=1)]
T = TypeVar("T")


class Limits(Struct, forbid_unknown_fields=True):
    """The limits that the operator sets. A bundle cannot raise them."""

    max_runs_per_model: Count = 100
    max_concurrency: Count = 16
    token_budget: Count = DEFAULT_TOKENS
    timeout_s: Annotated[float, Meta(gt=0, le=1_000_000)] = 1800


class Origin(Struct, forbid_unknown_fields=True):
    """The request that started the batch, which a resume repeats. A batch from a bundle has no `root`."""

    format: Literal[1] = 1
    file: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    root: str | None = None
    limits: Limits = field(default_factory=Limits)


class BatchFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.bundle_file = self.path / BUNDLE

    @property
    def begun(self) -> bool:
        return (self.path / ORIGIN).is_file()

    def check_unused(self) -> None:
        if self.begun:
            raise Refusal("would_overwrite", f"{self.path} holds a batch. Use --resume, or name another folder.")
        if self.path.is_file() or any(file.name not in (BUNDLE, LOCK) for file in self.path.glob("*")):
            raise Refusal("would_overwrite", f"{self.path} is not an empty folder. Name a new one.")

    def origin(self) -> Origin:
        if not self.begun:
            raise Refusal("not_found", f"{self.path} has no {ORIGIN}. Name a batch's folder.")
        return _read(
            self.path / ORIGIN, msgspec.json.Decoder(Origin).decode, "Start a new batch, or upgrade routine-workbench."
        )

    def bundle(self) -> Bundle:
        return Bundle.read(self.bundle_file)

    @contextmanager
    def locked(self, bundle: Bundle, origin: Origin, resumed: bool) -> Iterator[None]:
        """Lock the folder, and write the batch's files. An OSError inside the block is raised as HostFailure."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path / LOCK, timeout=0):
                if not resumed:
                    self.check_unused()
                    if self.bundle_file.exists() and self.bundle().id != bundle.id:
                        raise Refusal("would_overwrite", f"{self.path} holds another bundle. Name a new folder.")
                    _write(self.bundle_file, bundle.encode(), 0o600)
                _write(self.path / ORIGIN, encode(origin), 0o600)
                yield
        except Timeout:
            raise Refusal("batch_in_use", f"Another process is playing {self.path}. Wait for it to end.") from None
        except OSError as error:
            advice = "The finished members are kept. Fix the cause, and use --resume."
            raise HostFailure("batch_failed", f"The batch in {self.path} cannot continue: {error}. {advice}") from None

    def of(self, member: Member) -> Path:
        return self.path / "members" / member.id

    def result(self, member: Member) -> MemberResult | None:
        file = self.of(member) / RESULT
        return _read(file, decode_result, "Delete its folder, and resume.") if file.exists() else None

    def clear(self, member: Member) -> Path:
        """Remove a member's folder before it is played. An earlier result is kept, because its tokens still count."""
        if (earlier := self.of(member) / RESULT).exists():
            (self.path / RETRIED).mkdir(exist_ok=True)
            earlier.rename(self.path / RETRIED / f"{member.id}.{earlier.stat().st_mtime_ns}.json")
        shutil.rmtree(self.of(member), ignore_errors=True)
        return self.of(member)

    def keep(self, member: Member, result: MemberResult) -> None:
        result.report = result.report and f"members/{member.id}/{result.report}"
        _write(self.of(member) / RESULT, encode(result))

    def retried_tokens(self) -> int:
        return sum(_read(file, decode_result, "Delete it.").charged_tokens for file in self.path.glob(f"{RETRIED}/*"))


def _write(file: Path, body: bytes, mode: int = 0o666) -> None:
    with replacing(file, mode) as draft:
        draft.write_bytes(body)


def _read(file: Path, decode: Callable[[bytes], T], advice: str) -> T:
    try:
        return decode(file.read_bytes())
    except ValueError as error:
        raise HostFailure("corrupt", f"{file} cannot be read ({error}). {advice}") from None
