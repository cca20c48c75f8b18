"""A ledger is a manifest, records numbered without gaps, and a completion marker with their digests, published last."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Raw, Struct

from engine.protocol.events import Event, Story
from gym.kernel.catalog import Catalog
from workbench.errors import HostFailure, Refusal
from workbench.values import canonical, digest, encode, instant_text

MANIFEST, RECORDS, COMPLETION = "manifest.json", "records.jsonl", "completion.json"
T = TypeVar("T")


class Manifest(Struct, frozen=True, forbid_unknown_fields=True):
    spec: str
    seed: int
    start: str
    routines: dict[str, str]
    format: Literal[1] = 1


class Completion(Struct, frozen=True, forbid_unknown_fields=True):
    records: int
    manifest_digest: str
    records_digest: str
    digest: str  # the run's digest: that of the story alone


class Record(NamedTuple):
    number: int
    at: str
    event: Event


class _Line(Struct, forbid_unknown_fields=True):
    number: int
    at: str
    tag: str
    event: Raw


class _Tally:
    """The digests of a ledger so far. The writer and the reader must come to the same."""

    def __init__(self, manifest: bytes) -> None:
        self.count = 0
        self._manifest = digest(manifest)
        self._records = hashlib.sha256()
        self._story = hashlib.sha256()

    def add(self, text: bytes, line: _Line, event: Event) -> None:
        self.count += 1
        self._records.update(text)
        if isinstance(event, Story):
            self._story.update(encode([line.at, line.tag, line.event]) + b"\n")

    def completion(self) -> Completion:
        return Completion(self.count, self._manifest, self._records.hexdigest(), self._story.hexdigest())


class LedgerWriter:
    def __init__(self, folder: Path, manifest: Manifest, catalog: Catalog) -> None:
        text = encode(manifest) + b"\n"
        self._folder = folder
        self._catalog = catalog
        self._tally = _Tally(text)
        self._file = (folder / RECORDS).open("xb")
        _publish(folder / MANIFEST, text)

    def append(self, at_ms: int, event: Event) -> Record:
        if self._catalog.get(event.tag) is not type(event):
            raise ValueError(f"{type(event).__name__} is not in this run's catalog. Add it to the spec's events.")
        line = _Line(self._tally.count + 1, instant_text(at_ms), event.tag, Raw(canonical(event.model_dump())))
        text = encode(line) + b"\n"
        self._file.write(text)
        self._file.flush()
        self._tally.add(text, line, event)
        return Record(line.number, line.at, event)

    def seal(self) -> None:
        with self._file:
            os.fsync(self._file.fileno())
        _publish(self._folder / COMPLETION, encode(self._tally.completion()) + b"\n")


def _publish(file: Path, text: bytes) -> None:
    draft = file.with_suffix(".part")
    with draft.open("wb") as opened:
        opened.write(text)
        opened.flush()
        os.fsync(opened.fileno())
    draft.replace(file)


class Ledger:
    """Reads a run's folder. Without a `completion`, the run crashed or still goes on, and its prefix is read."""

    def __init__(self, folder: Path, catalog: Catalog) -> None:
        self.folder = folder
        self._catalog = catalog
        if not (folder / MANIFEST).is_file():
            raise Refusal("not_found", f"{folder} has no {MANIFEST}. Name a run's folder.")
        self._manifest_text = (folder / MANIFEST).read_bytes()
        self.manifest = self._decode(self._manifest_text, Manifest, MANIFEST)
        marker = folder / COMPLETION
        self.completion = self._decode(marker.read_bytes(), Completion, COMPLETION) if marker.exists() else None

    def __iter__(self) -> Iterator[Record]:
        """Streams the records. Raises HostFailure for damage, which the digests show only after the last record."""
        tally = _Tally(self._manifest_text)
        with (self.folder / RECORDS).open("rb") as file:
            for number, text in enumerate(file, 1):
                if not text.endswith(b"\n") and not self.completion:
                    return
                line = self._decode(text, _Line, f"record {number}")
                event = self._event(line, number)
                tally.add(text, line, event)
                yield Record(number, line.at, event)
        if self.completion and self.completion != tally.completion():
            raise self._corrupt(f"its files do not match the digests in {COMPLETION}")

    def _event(self, line: _Line, number: int) -> Event:
        if line.number != number:
            raise self._corrupt(f"record {number} is numbered {line.number}")
        if line.tag not in self._catalog:
            advice = "Read it with the catalog, or the release, that wrote it."
            raise Refusal("unknown_format", f"Record {number} of {self.folder} has the tag {line.tag!r}. {advice}")
        try:
            return self._catalog[line.tag].model_validate_json(bytes(line.event))
        except ValueError:
            raise self._corrupt(f"record {number} is not a {line.tag}") from None

    def _decode(self, text: bytes, kind: type[T], what: str) -> T:
        try:
            return msgspec.json.decode(text, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._corrupt(f"{what} cannot be read ({error})") from None

    def _corrupt(self, problem: str) -> HostFailure:
        return HostFailure("corrupt", f"The ledger in {self.folder} is damaged: {problem}. Play the run again.")
