"""A plan as it is stored beside its run's ledger. It holds sources and cases, so it is private."""

import gzip
import shutil
import zlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Final, Literal, Self

import msgspec
from msgspec import Raw, Struct

from gym.episodes.changes import Change, Recast
from gym.episodes.plan import ForkChange, RunPlan
from gym.episodes.verdict import RULES
from gym.runs.folders import PRIVATE
from resident.defaults import DEFAULT_MIN_USABLE, TransportMode
from resident.minds.base import MindSpec
from resident.minds.replies import Replies
from resident.minds.specs import MindLike, mind_spec
from workbench.base.json_values import decode, encode
from workbench.errors import HostFailure, Refusal
from workbench.routines import export
from workbench.routines.routine import Routine

PLAN_FILE, REPLIES = f"{PRIVATE}/playbill.json.gz", f"{PRIVATE}/replies.jsonl"
FORMAT: Final = 2  # 1 had neither `min_usable` nor `rules`
# A function object cannot be saved. It is stored as the number in its label, or as None.
SavedMind = dict[str, Any] | None


class SavedChange(Struct, forbid_unknown_fields=True):
    step: int
    change: Change
    routines: Raw


class SavedPlan(Struct, forbid_unknown_fields=True, rename={"change": "turn"}):
    """The fields of a RunPlan that decide the story. The seed is in the ledger's manifest, or in the checkpoint."""

    episode: str
    draft: bool
    transport: TransportMode
    token_budget: int
    minds: dict[str, SavedMind]
    routines: Raw
    replaced: list[str]
    fork_at: int | str | None = None
    change: SavedChange | None = None
    min_usable: float = DEFAULT_MIN_USABLE
    rules: int = 1
    format: Literal[1, 2] = FORMAT

    @classmethod
    def of(cls, plan: RunPlan) -> Self:
        return cls(
            episode=plan.episode,
            draft=plan.draft,
            transport=plan.transport,
            token_budget=plan.token_budget,
            minds={who: _saved_mind(spec) for who, spec in plan.minds.items()},
            routines=_packed(plan.routines),
            replaced=list(plan.replaced),
            fork_at=plan.fork_at,
            change=_saved_change(plan.change) if plan.change else None,
            min_usable=plan.min_usable,
            rules=plan.rules,
        )

    def restored(self, seed: int, given: Mapping[str, MindLike]) -> RunPlan:
        """Make the RunPlan. The `given` minds replace the saved ones. Check its `powers` before you play it."""
        return RunPlan(
            episode=self.episode,
            seed=seed,
            draft=self.draft,
            transport=self.transport,
            token_budget=self.token_budget,
            minds={who: _restored_mind(who, saved, given) for who, saved in self.minds.items()},
            routines=_unpacked(self.routines),
            replaced=self.replaced,
            fork_at=self.fork_at,
            change=_restored_change(self.change, given) if self.change else None,
            min_usable=self.min_usable,
            rules=self.rules,
            rules_changed=self.rules != RULES,
        )


def write_private_folder(plan: RunPlan, run: Path) -> Replies | None:
    """Store the plan in the `run`'s folder. Returns the run's file of replies, if it has one."""
    try:
        (run / PRIVATE).mkdir(0o700)
        (run / PLAN_FILE).touch(0o600)
        (run / PLAN_FILE).write_bytes(_compressed(encode(SavedPlan.of(plan))))
        if not (plan.keep_replies or plan.earlier_replies):
            return None
        (run / REPLIES).touch(0o600)
        if plan.earlier_replies:
            shutil.copyfile(plan.earlier_replies, run / REPLIES)
    except OSError as error:
        raise HostFailure("ledger_failed", f"{run} cannot be written: {error.strerror}. Make room.") from error
    return Replies(file=run / REPLIES, recall=plan.recall)


def read_plan(run: Path) -> SavedPlan:
    file = run / PLAN_FILE
    if not file.is_file():
        raise Refusal("not_found", f"{run} has no {PLAN_FILE}. Name the whole folder of an episode's run.")
    try:
        text = gzip.decompress(file.read_bytes())
        version = decode(text)["format"]
        if version not in (1, FORMAT):
            raise Refusal("unknown_format", f"{run} has a plan of format {version}. Upgrade routine-workbench.")
        return msgspec.json.decode(text, type=SavedPlan)
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError):
        raise HostFailure("corrupt", f"{file} is damaged. Restore it, or play the run again.") from None


@lru_cache(8)  # the runs of a batch differ only in their seeds
def _compressed(text: bytes) -> bytes:
    return gzip.compress(text, 3, mtime=0)


def _saved_mind(spec: MindSpec) -> SavedMind:
    return spec.model_dump(mode="json") if spec.is_portable else {"number": spec.number}


def _restored_mind(who: str, saved: SavedMind, given: Mapping[str, MindLike]) -> MindSpec:
    saved = saved or {}
    if who in given:
        return mind_spec(given[who]).model_copy(update={"number": saved.get("number", 1)})
    if "kind" not in saved:
        advice = "From Python, give it again in `minds`."
        raise Refusal("invalid_input", f"{who} was played by a function, which no file can hold. {advice}")
    return mind_spec(saved)


def _saved_change(planned: ForkChange) -> SavedChange:
    change = planned.change
    if isinstance(change, Recast):
        change = Recast(change.who, _saved_mind(mind_spec(change.mind)))
    return SavedChange(planned.step, change, _packed(planned.routines))


def _restored_change(saved: SavedChange, given: Mapping[str, MindLike]) -> ForkChange:
    change = saved.change
    if isinstance(change, Recast):
        change = Recast(change.who, _restored_mind(change.who, change.mind, given))
    return ForkChange(saved.step, change, _unpacked(saved.routines))


def _packed(routines: Mapping[str, Routine]) -> Raw:
    return Raw(export.pack((routine, False) for routine in routines.values()).strip())


def _unpacked(packed: Raw) -> dict[str, Routine]:
    return {routine.name: routine for routine, _ in export.unpack(bytes(packed), "The run's pinned routines")}
