"""The result of a run that finished, and of one that was stopped."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from gym.episodes.summary import Fidelity
from gym.episodes.verdict import Check, Problem, Verdict
from resident.defaults import DEFAULT_MIN_USABLE


class Result(Struct):
    episode: str
    seed: int
    draft: bool
    verdict: Verdict
    checks: list[Check]
    problem: Problem | None
    digest: str
    routines: dict[str, str]
    minds: dict[str, str]  # by resident
    scripted: list[str]  # the parts that were open to a model, and that the episode's own policy played
    replaced: list[str]  # bundled names under which a user's own version ran
    notes: list[str]  # sentences for the operator; they hold paths, so no public file has them
    fidelity: Fidelity
    log: Sequence[str]
    ledger: str
    report: str | None  # None if it could not be written, and a note then says why
    trace: bytes | None  # the episode's calls and their answers, from which a case can be recorded
    steps: int = 0  # the number of the episode's calls
    marks: Sequence[str] = ()
    fork_report: str | None = None  # if the episode opened branches
    min_usable: float = DEFAULT_MIN_USABLE
    rules_changed: bool = False  # it repeats or continues a run that was played under other rules

    def document(self) -> dict[str, Any]:
        """The JSON that `gym --json` prints. Moments are under `made`, so the `checks` of two runs can be compared."""
        fields = {name: value for name, value in asdict(self).items() if name != "trace"}
        made = {check.name: check.made for check in self.checks if check.made}
        return fields | {"checks": [replace(check, made=None) for check in self.checks], "made": made}


class Stop(Struct):
    """A run that was stopped, and has no verdict yet."""

    episode: str
    seed: int
    step: int
    now: str
    checkpoint: str
    checkpoint_digest: str
    ledger: str
    rules_changed: bool = False
    needs_trust: bool = False  # to resume or fork it

    def document(self) -> dict[str, Any]:
        return asdict(self)
