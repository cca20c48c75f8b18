"""A checkpoint: one envelope under one hash, beside the hearths that it refers to. The hash is not a signature."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct

from gym.episodes.call_journal import Call, StopPoint
from gym.episodes.plan import PRIVATE, REPLIES, RunPlan
from gym.episodes.snapshot import HearthReference, SavedResident, Snapshot, records_of
from resident.hearth import package
from workbench.base.atomic_files import save
from workbench.base.json_values import digest, encode
from workbench.errors import HostFailure, Refusal

CHECKPOINT, HEARTHS = "checkpoint.json", "hearths"
FORMAT = 2  # 1 had a playbill of format 1, and no part's `actions`


class _Contents(Struct, forbid_unknown_fields=True):
    playbill: RunPlan
    seed: int
    journal: list[Call]
    snapshot: Snapshot


class _Envelope(Struct):
    gym_checkpoint: int
    digest: str
    contents: Raw


class Checkpoint(NamedTuple):
    digest: str
    playbill: RunPlan
    seed: int
    halt: StopPoint
    replies: Path | None  # those that the stopped run kept


def write_checkpoint(run: Path, playbill: RunPlan, seed: int, halt: StopPoint) -> tuple[Path, str]:
    """Returns the envelope's file and digest."""
    for name, packed in halt.hearths.items():
        save(run / PRIVATE / HEARTHS / f"{name}.json", packed, 0o600)
    contents, file = encode(_Contents(playbill, seed, halt.journal, halt.snapshot)), run / PRIVATE / CHECKPOINT
    save(file, encode(_Envelope(FORMAT, digest(contents), Raw(contents))), 0o600)
    return file, digest(contents)


def read_checkpoint(path: Path) -> Checkpoint:
    """`path` is an envelope, or the folder of a stopped run. Raises Refusal, or HostFailure for damage."""
    file = next((one for one in (path, path / CHECKPOINT, path / PRIVATE / CHECKPOINT) if one.is_file()), None)
    if not file:
        raise Refusal("not_found", f"{path} is not a checkpoint. Make one with `gym --stop-at STEP`.")
    try:
        envelope = msgspec.json.decode(file.read_bytes(), type=_Envelope)
        if envelope.gym_checkpoint not in (1, FORMAT):
            cause = f"{file} is a checkpoint of format {envelope.gym_checkpoint}."
            raise Refusal("unknown_format", f"{cause} Upgrade routine-workbench.")
        if digest(bytes(envelope.contents)) != envelope.digest:
            raise ValueError("it does not match its hash")
        contents = msgspec.json.decode(envelope.contents, type=_Contents)
        snapshot = contents.snapshot
        records_of(snapshot)
        _check_participants(snapshot)
        hearths = {one.hearth.digest: _hearth(file.with_name(HEARTHS), one) for one in snapshot.residents}
    except (OSError, ValueError, KeyError, sqlite3.Error) as error:
        advice = "Nothing was restored. Use another copy, or stop the run again."
        raise HostFailure("corrupt", f"The checkpoint {file} is damaged: {error}. {advice}") from None
    replies = file.with_name(Path(REPLIES).name)
    halt = StopPoint(contents.journal, snapshot, hearths)
    return Checkpoint(envelope.digest, contents.playbill, contents.seed, halt, replies if replies.is_file() else None)


def _check_participants(snapshot: Snapshot) -> None:
    known = set()
    if snapshot.town:
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(snapshot.town.database)
            held = "SELECT name, public_key FROM actors WHERE coalesce(public_key, token_digest) IS NOT NULL"
            known = set(database.execute(held))
    claimed = [
        *((one.name, None) for one in snapshot.actors),
        *((one.name, one.public_key) for one in snapshot.residents),
    ]
    if len(claimed) != len(known) or set(claimed) != known:
        names = ", ".join(sorted({name for name, _ in known.symmetric_difference(claimed)})) or "someone twice"
        cause = f"The checkpoint's participants are not those that its town knows ({names})."
        raise Refusal("wrong_identity", f"{cause} Use the checkpoint as it was written.")


def _hearth(folder: Path, resident: SavedResident) -> bytes:
    if not re.fullmatch("[0-9a-f]{64}", resident.hearth.digest):
        raise ValueError("a hearth's digest is malformed")
    file = folder / f"{resident.hearth.digest}.json"
    fits = file.is_file() and file.stat().st_size == resident.hearth.size
    if not fits or HearthReference.of(packed := file.read_bytes()) != resident.hearth:
        cause = f"{file} is missing, or is not the hearth that the checkpoint gives {resident.name}."
        raise Refusal("wrong_hearth", f"{cause} Keep the stopped run's `{PRIVATE}` folder whole.")
    package.check_forkable(state := package.unpack(packed).state())
    if (state.name, state.public_key) != (resident.name, resident.public_key):
        raise Refusal(
            "wrong_identity", f"{file} is not {resident.name}'s hearth. Use the checkpoint as it was written."
        )
    return packed
