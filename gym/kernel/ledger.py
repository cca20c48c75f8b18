"""Writing and reading a run's ledger.

A ledger has three files: a manifest, records that are numbered without gaps, and a completion marker. The marker holds
the digests, and is written last.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Raw, Struct

from engine.protocol.events import Event, Story
from gym.kernel.events import Catalog
from workbench.base.atomic_files import replacing
from workbench.base.instants import instant_text
from workbench.base.json_values import canonical, digest, encode
from workbench.errors import HostFailure, Refusal

MANIFEST, RECORDS, COMPLETION = "manifest.json", "records.jsonl", "completion.json"
FORMAT = 1
CHECK = b',"check":"%b"}\n'
CHECK_SIZE = len(CHECK % bytes(16))
T = TypeVar("T")
E = TypeVar("E", bound=Event)
_instant = lru_cache(1)(instant_text)


class Manifest(Struct, frozen=True, forbid_unknown_fields=True):
    spec: str
    seed: int
    start: str
    routines: dict[str, str]
    story: list[str]  # the tags that the run's digest covers, so that a reader can check it without their classes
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
    causation_id: str | None = None
    correlation_id: str | None = None


class Line(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A record as it is stored."""

    number: int
    at: str
    tag: str
    event: Raw
    causation_id: str | None = None
    correlation_id: str | None = None
    check: str | None = None


def story_tags(catalog: Catalog) -> list[str]:
    return sorted(tag for tag, kind in catalog.items() if issubclass(kind, Story))


class _Digests:
    """The digests of a ledger so far. The writer and the reader both use this class."""

    def __init__(self, text: bytes, manifest: Manifest) -> None:
        self.count = 0
        self._manifest = digest(text)
        self._story_tags = set(manifest.story)
        self._chain, self._records, self._story = hashlib.sha256(text), hashlib.sha256(), hashlib.sha256()

    def add(self, unchecked: bytes, line: Line) -> bytes:
        """Count a record, and return its line with the check added.

        The check covers all earlier lines too, so a ledger can be verified without its completion marker.
        """
        self.count += 1
        self._chain.update(unchecked)
        text = unchecked + CHECK % self._chain.hexdigest()[:16].encode()
        self._records.update(text)
        if line.tag in self._story_tags:
            self._story.update(encode([line.at, line.tag, line.event]) + b"\n")
        return text

    def completion(self) -> Completion:
        return Completion(self.count, self._manifest, self._records.hexdigest(), self._story.hexdigest())


class LedgerWriter:
    """Writes a new ledger. After a disk error, that call and every later write raise HostFailure."""

    def __init__(self, folder: Path, manifest: Manifest, catalog: Catalog) -> None:
        text = encode(manifest) + b"\n"
        self.folder = folder
        self.manifest = manifest
        self.catalog = catalog
        self.failure: HostFailure | None = None
        self._digests = _Digests(text, manifest)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._file = (folder / RECORDS).open("xb")
            self._publish(MANIFEST, text)
        except OSError as error:
            raise self._failed(error) from error

    def append(
        self, at_ms: int, event: Event, causation_id: str | None = None, correlation_id: str | None = None
    ) -> Record:
        if self.failure:
            raise self.failure
        if not self.catalog.holds(event):
            raise ValueError(f"{type(event).__name__} is not in this run's catalog. Add it to the spec's events.")
        body = Raw(canonical(event.model_dump(mode="json")))
        line = Line(self._digests.count + 1, _instant(at_ms), event.tag, body, causation_id, correlation_id)
        try:
            self._file.write(self._digests.add(encode(line)[:-1], line))
            self._file.flush()
        except OSError as error:
            raise self._failed(error) from error
        return Record(line.number, line.at, event, causation_id, correlation_id)

    def story_digest(self) -> str:
        """The digest of the story so far."""
        return self._digests.completion().digest

    def seal(self) -> Completion:
        """Sync the records to the disk, and write the completion marker."""
        if self.failure:
            raise self.failure
        completion = self._digests.completion()
        try:
            os.fsync(self._file.fileno())
            self._publish(COMPLETION, encode(completion) + b"\n")
        except OSError as error:
            raise self._failed(error) from error
        return completion

    def close(self) -> None:
        with suppress(OSError):  # after a failed flush, closing would raise the same error again
            self._file.close()

    def _publish(self, name: str, text: bytes) -> None:
        with replacing(self.folder / name) as draft:
            draft.write_bytes(text)

    def _failed(self, error: OSError) -> HostFailure:
        message = (
            f"The ledger in {self.folder} cannot be written: {error.strerror}. Use a new folder, on a disk with room."
        )
        self.failure = HostFailure("ledger_failed", message)
        return self.failure


class Ledger:
    """Reads the ledger in a run's folder, one record at a time.

    `completion` is None if the run crashed or is still running. The records so far can still be read. Reading raises
    HostFailure at the first damaged record, or at the end if records are missing.
    """

    def __init__(self, folder: str | Path, catalog: Catalog) -> None:
        self.folder = Path(folder)
        self.catalog = catalog
        if not (self.folder / MANIFEST).is_file():
            raise Refusal("not_found", f"{folder} has no {MANIFEST}. Name a run's folder.")
        self._manifest_text = (self.folder / MANIFEST).read_bytes()
        found = self._decode(self._manifest_text, _Versioned, MANIFEST).format
        if found != FORMAT:
            raise Refusal("unknown_format", f"{folder} is a ledger of format {found}. Upgrade routine-workbench.")
        self.manifest = self._decode(self._manifest_text, Manifest, MANIFEST)
        marker = self.folder / COMPLETION
        self.completion = self._decode(marker.read_bytes(), Completion, COMPLETION) if marker.exists() else None

    def __iter__(self) -> Iterator[Record]:
        for line in self.lines():
            yield Record(line.number, line.at, self.event_of(line), line.causation_id, line.correlation_id)

    def events(self, kind: type[E]) -> Iterator[E]:
        if self.catalog.get(kind.tag) is not kind:
            raise ValueError(f"{kind.__name__} is not in this ledger's catalog.")
        return (
            event for line in self.lines() if line.tag == kind.tag and isinstance(event := self.event_of(line), kind)
        )

    def lines(self) -> Iterator[Line]:
        """Check and yield each record, without decoding its event. This needs no catalog."""
        digests = _Digests(self._manifest_text, self.manifest)
        if not (self.folder / RECORDS).is_file():
            raise self._corrupt(f"{RECORDS} is missing")
        with (self.folder / RECORDS).open("rb") as file:
            for number, text in enumerate(file, 1):
                if not text.endswith(b"\n") and not self.completion:
                    return
                line = self._decode(text, Line, f"record {number}")
                if line.number != number or digests.add(text[:-CHECK_SIZE], line) != text:
                    raise self._corrupt(f"record {number} was edited or moved, or the manifest was")
                yield line
        if self.completion and self.completion != digests.completion():
            raise self._corrupt(f"its {digests.count:,} records do not match {COMPLETION}")

    def event_of(self, line: Line) -> Event:
        if line.tag not in self.catalog:
            advice = "Read it with the catalog, or the release, that wrote it."
            raise Refusal("unknown_format", f"Record {line.number} of {self.folder} has the tag {line.tag!r}. {advice}")
        try:
            return self.catalog[line.tag].model_validate_json(bytes(line.event))
        except ValueError:
            advice = "Give a changed event class a new version in its tag."
            raise Refusal("unknown_format", f"Record {line.number} does not fit this {line.tag}. {advice}") from None

    def _decode(self, text: bytes, kind: type[T], what: str) -> T:
        try:
            return msgspec.json.decode(text, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._corrupt(f"{what} cannot be read ({error})") from None

    def _corrupt(self, problem: str) -> HostFailure:
        return HostFailure("corrupt", f"The ledger in {self.folder} is damaged: {problem}. Play the run again.")


class _Versioned(Struct):
    format: int
