"""One member's result, and whose fault a failure is. It is public: it holds codes and counts, and no message."""

import re
from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct, field

from engine.protocol.presence import Entered, Left, Moved
from gym.batches.experiment import Member
from gym.episodes.events import Forked, unwrapped
from gym.episodes.result import Result
from gym.episodes.summary import Fidelity, as_counter, measure
from gym.episodes.verdict import RULES, Verdict
from gym.kernel.ledger import Record
from gym.participants.events import Cast
from resident.events import Decided, Discarded, InferenceEnded, InferenceStarted, MindFailed, Woke

Blame = Literal["resident", "provider", "harness"]
REPORT = "report.html"
# The gym's own check names the part, and the name may vary with the seed. A batch counts it as one.
USABLE = "Every mind that was cast gives a usable decision"


class MemberResult(Struct, kw_only=True):
    format: Literal[1, 2] = 2  # 1 had no `rules`
    rules: int = 1  # those under which it was judged
    id: str
    episode: str
    arm: str
    seed: int
    verdict: Verdict = "error"
    fault: Blame | None = "harness"
    cause: str | None = None
    exception: str | None = None  # its class
    return_code: int | None = None  # of a process that was lost
    checks: dict[str, bool] = field(default_factory=dict)
    digest: str | None = None
    prefix: str | None = None  # the digest of its story as far as the fork
    minds: dict[str, str] = field(default_factory=dict)  # by resident, as the ledger has them
    locations: dict[str, str | None] = field(default_factory=dict)  # at the end; None outside the town
    retirements: int = 0
    charged_tokens: int = 0
    fidelity: Fidelity = field(default_factory=Fidelity)
    duration_s: float = 0
    infrastructure: str = "host"
    transport: str = "inprocess"
    report: str | None = None  # from the batch's folder

    @property
    def scored(self) -> bool:
        return self.fault in (None, "resident")


decode_result = msgspec.json.Decoder(MemberResult, dec_hook=as_counter).decode


def unplayed(member: Member, cause: str | None) -> MemberResult:
    return MemberResult(
        rules=RULES, id=member.id, episode=member.episode, arm=member.arm, seed=member.seed, cause=cause
    )


def counted(member: Member, cause: str | None, records: Iterable[Record]) -> MemberResult:
    """What a ledger shows, or the part of one that a lost member left."""
    found = unplayed(member, cause)

    def noted(record: Record) -> Record:
        match record.event:
            case Cast(resident=name):
                found.locations[name] = None
            case Forked(prefix=prefix):
                found.prefix = prefix
            case Entered(actor=name, place=place) | Moved(actor=name, place=place) if name in found.locations:
                found.locations[name] = place
            case Left(actor=name) if name in found.locations:
                found.locations[name] = None
                found.retirements += 1
        match unwrapped(record.event):
            case Cast(resident=name, mind=mind):
                found.minds[name] = mind
            case InferenceEnded(charged=charged):
                found.charged_tokens += charged
        return record

    found.fidelity = measure(map(noted, records))
    return found


def finished(member: Member, result: Result, records: Iterable[Record]) -> MemberResult:
    found = counted(member, None, records)
    found.verdict, found.digest = result.verdict, result.digest
    for check in result.checks:
        if check.of_casting:
            found.checks[USABLE] = check.passed and found.checks.get(USABLE, True)
        else:
            found.checks[f"{USABLE} (the episode's check)" if check.name == USABLE else check.name] = check.passed
    found.fault, found.cause = _blame(result)
    return found


def _blame(result: Result) -> tuple[Blame | None, str | None]:
    failures = result.fidelity.mind_failures
    if failures["provider"]:  # even if it passed: to leave out only the failures would flatter the arm
        return "provider", "provider_failed"
    if result.problem:
        if result.problem.mind_fault:
            return "resident", result.problem.mind_fault
        code = result.problem.code  # after "episode.", it may be any text that the episode gave to `host.fail`
        return "harness", code if re.fullmatch(r"[\w.-]{1,70}", code) else "episode.failed"
    if result.verdict == "passed":
        return None, None
    if result.fidelity.server_errors:
        return "harness", "server_error"
    return "resident", "unusable_output" if result.fidelity.unusable_turns else "failed_check"


def awaited(records: Iterable[Record]) -> Blame:
    """Whom a run that stands still is waiting for."""
    thinking: dict[str, Blame] = {}
    for record in records:
        match unwrapped(record.event):
            case Woke(resident=name) | InferenceEnded(resident=name):
                thinking[name] = "resident"
            case InferenceStarted(resident=name):
                thinking[name] = "provider"
            case Decided(resident=name) | Discarded(resident=name) | MindFailed(resident=name):
                thinking.pop(name, None)
    return min(thinking.values(), default="harness")
