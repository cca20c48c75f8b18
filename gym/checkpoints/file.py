"""The checkpoint file: a plan and a snapshot under one hash. Its hearths are in separate files beside it."""

import re
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct

from gym.episodes.call_journal import Call, StopPoint
from gym.episodes.plan import RunPlan, check_trust
from gym.episodes.plan_file import REPLIES, SavedPlan
from gym.episodes.result import Stop
from gym.episodes.snapshot import HearthReference, SavedResident, Snapshot, records_of
from gym.runs.folders import PRIVATE
from resident.hearth import package
from resident.minds.specs import MindLike, mind_spec
from workbench.base.atomic_files import save
from workbench.base.instants import instant_text
from workbench.base.json_values import digest, encode
from workbench.base.sealed_files import SealedFile
from workbench.errors import Refusal

CHECKPOINT, HEARTHS = "checkpoint.json", "hearths"
FORMAT = 2  # 1 had a plan of format 1, and no part's `actions`


class _Contents(Struct, forbid_unknown_fields=True, rename={"plan": "playbill"}):
    plan: SavedPlan
    seed: int
    journal: list[Call]
    snapshot: Snapshot


class _CheckpointFile(SealedFile):
    NOUN = "a checkpoint"
    COMMAND = "gym --stop-at"
    VERSIONS = (1, FORMAT)

    gym_checkpoint: int
    digest: str
    contents: Raw

    def hashed_parts(self) -> Iterable[tuple[str, bytes]]:
        return [(self.digest, bytes(self.contents))]


class Checkpoint(NamedTuple):
    digest: str
    plan: RunPlan
    point: StopPoint


def write_checkpoint(run: Path, plan: RunPlan, point: StopPoint) -> Stop:
    for name, packed in point.hearths.items():
        save(run / PRIVATE / HEARTHS / f"{name}.json", packed, 0o600)
    contents = encode(_Contents(SavedPlan.of(plan), plan.seed, point.journal, point.snapshot))
    sealed = _CheckpointFile(FORMAT, digest(contents), Raw(contents))
    file = run / PRIVATE / CHECKPOINT
    save(file, sealed.encode(), 0o600)
    return Stop(
        episode=plan.episode,
        seed=plan.seed,
        step=point.step,
        now=instant_text(point.snapshot.now_ms),
        checkpoint=str(file),
        checkpoint_digest=sealed.digest,
        ledger=str(run),
        rules_changed=plan.rules_changed,
        needs_trust=any(spec.powers() for spec in plan.specs()),
    )


def read_checkpoint(path: Path, given: Mapping[str, MindLike], trust: bool) -> Checkpoint:
    """Read and check a checkpoint. `path` is its file, or the folder of a stopped run.

    The `given` minds replace the saved ones. Raises Refusal, or HostFailure if the file is damaged.
    """
    file = next((one for one in (path, path / CHECKPOINT, path / PRIVATE / CHECKPOINT) if one.is_file()), None)
    if not file:
        raise Refusal("not_found", f"{path} is not a checkpoint. Make one with `gym --stop-at STEP`.")
    with _CheckpointFile.checking(str(file), OSError, KeyError, sqlite3.Error):
        sealed = _CheckpointFile.decode(file.read_bytes(), str(file))
        contents = msgspec.json.decode(sealed.contents, type=_Contents)
        snapshot = contents.snapshot
        records_of(snapshot)  # raises if a record cannot be decoded
        _check_participants(snapshot)
        hearths = {one.hearth.digest: _read_hearth(file.with_name(HEARTHS), one) for one in snapshot.residents}
    plan = contents.plan.restored(contents.seed, given)
    powers = plan.powers(excluding=given)
    for resident in snapshot.residents:  # an episode's own minds are sandboxed, but an edited file could name others
        powers += mind_spec(resident.role.mind).powers()
    check_trust("The checkpoint", powers, trust)
    replies = file.with_name(Path(REPLIES).name)
    if replies.is_file():
        plan = replace(plan, earlier_replies=replies)
    return Checkpoint(sealed.digest, plan, StopPoint(contents.journal, snapshot, hearths))


def _check_participants(snapshot: Snapshot) -> None:
    """Raise Refusal unless the snapshot lists exactly the participants that its town's database has."""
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


def _read_hearth(folder: Path, resident: SavedResident) -> bytes:
    if not re.fullmatch("[0-9a-f]{64}", resident.hearth.digest):
        raise ValueError("a hearth's digest is malformed")
    file = folder / f"{resident.hearth.digest}.json"
    has_right_size = file.is_file() and file.stat().st_size == resident.hearth.size
    packed = file.read_bytes() if has_right_size else None
    if packed is None or HearthReference.of(packed) != resident.hearth:
        cause = f"{file} is missing, or is not the hearth that the checkpoint gives {resident.name}."
        raise Refusal("wrong_hearth", f"{cause} Keep the stopped run's `{PRIVATE}` folder whole.")
    state = package.unpack(packed, str(file)).state()
    package.check_forkable(state)
    if (state.name, state.public_key) != (resident.name, resident.public_key):
        raise Refusal(
            "wrong_identity", f"{file} is not {resident.name}'s hearth. Use the checkpoint as it was written."
        )
    return packed
