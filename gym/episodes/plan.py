"""All that a run was played from, kept beside its ledger. It holds sources and cases, so it is private."""

import gzip
import shutil
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Final, Literal, Self

import msgspec
from msgspec import Raw, Struct, structs

from gym.episodes.call_journal import ForkChange, ResumeOptions
from gym.episodes.changes import Change, Recast
from gym.episodes.verdict import RULES
from gym.participants.casting import Casting, TransportMode
from resident.defaults import DEFAULT_MIN_USABLE
from resident.minds.replies import Replies
from resident.minds.secrets import masked
from resident.minds.specs import AnySpec, MindLike, ModelSpec, ProcessSpec, PythonSpec, is_portable, mind_spec
from workbench.base.json_values import decode, encode
from workbench.errors import HostFailure, Refusal
from workbench.operations.pins import Pinned
from workbench.routines import export
from workbench.routines.routine import Routine

PRIVATE = "private"
PLAYBILL, REPLIES = f"{PRIVATE}/playbill.json.gz", f"{PRIVATE}/replies.jsonl"
FORMAT: Final = 2  # 1 had neither `min_usable` nor `rules`
Mind = dict[str, Any] | None  # a function cannot be written down: it has only its label's number, or is None


class SavedChange(Struct, forbid_unknown_fields=True):
    step: int
    change: Change
    routines: Raw


class RunPlan(Struct, forbid_unknown_fields=True):
    episode: str
    draft: bool
    transport: TransportMode
    token_budget: int
    minds: dict[str, Mind]  # by resident, or *
    routines: Raw
    replaced: list[str]
    fork_at: int | str | None = None
    turn: SavedChange | None = None
    min_usable: float = DEFAULT_MIN_USABLE
    rules: int = 1  # those under which the run began
    format: Literal[1, 2] = FORMAT

    @classmethod
    def of(cls, episode: str, draft: bool, pinned: Pinned, casting: Casting) -> Self:
        minds = {**casting.minds, **({"*": casting.everyone} if casting.everyone else {})}
        saved, routines = {name: _saved(spec) for name, spec in minds.items()}, _packed(pinned.routines.values())
        return cls(
            episode=episode,
            draft=draft,
            transport=casting.transport,
            token_budget=casting.token_budget,
            minds=saved,
            routines=routines,
            replaced=pinned.replaced,
            fork_at=casting.fork_at,
            min_usable=casting.min_usable,
            rules=RULES,
        )

    def for_new_run(self, from_start: bool) -> "RunPlan":
        """A run that goes on from a checkpoint keeps the number of the rules under which that was played."""
        return structs.replace(self, format=FORMAT, rules=RULES if from_start else self.rules)

    def turned(self, turn: ForkChange) -> "RunPlan":
        change = turn.change
        if isinstance(change, Recast):
            change = Recast(change.who, _saved(mind_spec(change.mind)))
        return structs.replace(self, turn=SavedChange(turn.step, change, _packed(turn.routines.values())))

    def pinned(self) -> Pinned:
        return Pinned(_unpacked(self.routines), self.replaced, [])

    def casting(self, trust: "Trust", transport: str | None = None, keep_replies: bool = False) -> Casting:
        """Raises Refusal."""
        minds = {name: trust.mind(name, saved) for name, saved in self.minds.items()}
        casting = Casting.of(None, minds, transport or self.transport, self.token_budget, keep_replies, self.min_usable)
        return replace(casting, fork_at=self.fork_at)

    def live_turn(self, trust: "Trust") -> ForkChange | None:
        if not self.turn:
            return None
        change = self.turn.change
        if isinstance(change, Recast):
            change = Recast(change.who, trust.mind(change.who, change.mind))
        return ForkChange(self.turn.step, change, _unpacked(self.turn.routines))

    def save(self, folder: Path, resume_options: ResumeOptions, keep_replies: bool) -> Replies | None:
        """Returns where the run's replies are, if it has them."""
        try:
            (folder / PRIVATE).mkdir(0o700)
            (folder / PLAYBILL).touch(0o600)
            (folder / PLAYBILL).write_bytes(_compressed(encode(self)))
            if not (keep_replies or resume_options.replies):
                return None
            (folder / REPLIES).touch(0o600)
            if resume_options.replies:
                shutil.copyfile(resume_options.replies, folder / REPLIES)
        except OSError as error:
            raise HostFailure("ledger_failed", f"{folder} cannot be written: {error.strerror}. Make room.") from error
        return Replies(file=folder / REPLIES, recall=resume_options.recall)

    @classmethod
    def load(cls, folder: Path) -> "RunPlan":
        if not (folder / PLAYBILL).is_file():
            raise Refusal("not_found", f"{folder} has no {PLAYBILL}. Name the whole folder of an episode's run.")
        try:
            text = gzip.decompress((folder / PLAYBILL).read_bytes())
            if (found := decode(text)["format"]) not in (1, FORMAT):
                raise Refusal(
                    "unknown_format", f"{folder} has a playbill of format {found}. Upgrade routine-workbench."
                )
            return msgspec.json.decode(text, type=cls)
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError):
            raise HostFailure(
                "corrupt", f"{folder / PLAYBILL} is damaged. Restore it, or play the run again."
            ) from None


class Trust(Struct):
    """A run's folder may come from anyone, so what it names outside the sandbox needs the operator's word."""

    given: Mapping[str, MindLike]
    granted: bool
    recall: bool = False  # no model will be called

    def mind(self, name: str, saved: Mind) -> AnySpec:
        if name in self.given:
            return mind_spec(self.given[name]).model_copy(update={"number": (saved or {}).get("number", 1)})
        if saved is None or "kind" not in saved:
            advice = "From Python, give it again in `minds`."
            raise Refusal("invalid_input", f"{name} was played by a function, which no file can hold. {advice}")
        spec = mind_spec(saved)
        own_endpoint = isinstance(spec, ModelSpec) and (spec.base_url or spec.key_env) and not self.recall
        if (own_endpoint or isinstance(spec, PythonSpec | ProcessSpec)) and not self.granted:
            shown = masked(spec).model_dump(mode="json")
            named = {key: shown[key] for key in ("target", "command", "base_url", "key_env") if shown.get(key)}
            advice = "If you trust the run's folder, add --trust."
            raise Refusal("untrusted", f"{name}'s mind is outside the sandbox: {encode(named).decode()}. {advice}")
        return spec


@lru_cache(8)  # the runs of a batch differ only in their seeds, which the manifest holds
def _compressed(text: bytes) -> bytes:
    return gzip.compress(text, 3, mtime=0)


def _saved(spec: AnySpec) -> Mind:
    return spec.model_dump(mode="json") if is_portable(spec) else {"number": spec.number}


def _packed(routines: Iterable[Routine]) -> Raw:
    return Raw(export.pack((routine, False) for routine in routines).strip())


def _unpacked(packed: Raw) -> dict[str, Routine]:
    return {routine.name: routine for routine, _ in export.unpack(decode(bytes(packed)), "The run's pinned routines")}
