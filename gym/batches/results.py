"""One member's result, and whose fault a failure is. It is public: it holds codes and counts, and no message."""

import re
from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct, field

from engine.protocol.presence import Entered, Left, Moved
from gym.batches.experiment import Member
from gym.episodes.events import Forked, unwrapped
from gym.episodes.fidelity import Fidelity, as_counter, measure
from gym.episodes.judging import Verdict
from gym.episodes.result import Result
from gym.kernel.ledger import Record
from gym.residents.events import Cast
from resident.events import Decided, Discarded, InferenceEnded, InferenceStarted, MindFailed, Woke
from workbench.values import decode

Fault = Literal["resident", "provider", "harness"]
REPORT = "report.html"
# The gym's own check names the part, and the name may vary with the seed. A batch counts it as one.
USABLE = "Every mind that was cast gives a usable decision"


class MemberResult(Struct, kw_only=True):
    format: Literal[1] = 1
    id: str
    episode: str
    arm: str
    seed: int
    verdict: Verdict = "error"
    fault: Fault | None = "harness"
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
    return MemberResult(id=member.id, episode=member.episode, arm=member.arm, seed=member.seed, cause=cause)


def counted(member: Member, cause: str | None, records: Iterable[Record]) -> MemberResult:
    """What a ledger shows, or the part of one that a lost member left."""
    found = unplayed(member, cause)

    def noted(record: Record) -> Record:
        match record.event:
            case Cast(resident=name, mind=mind):
                found.minds[name], found.locations[name] = mind, None
            case Forked(prefix=prefix):
                found.prefix = prefix
            case Entered(actor=name, place=place) | Moved(actor=name, place=place) if name in found.minds:
                found.locations[name] = place
            case Left(actor=name) if name in found.minds:
                found.locations[name] = None
                found.retirements += 1
        if isinstance(call := unwrapped(record.event), InferenceEnded):
            found.charged_tokens += call.charged
        return record

    found.fidelity = measure(map(noted, records))
    return found


def finished(member: Member, result: Result, records: Iterable[Record]) -> MemberResult:
    found = counted(member, None, records)
    found.verdict, found.digest = result.verdict, result.digest
    for check in result.checks:
        name = USABLE if check.of_casting else check.name
        found.checks[name] = check.passed and found.checks.get(name, True)
    found.fault, found.cause = _blame(result)
    return found


def _blame(result: Result) -> tuple[Fault | None, str | None]:
    failures = result.fidelity.mind_failures
    if failures["provider"]:  # even if it passed: to leave out only the failures would flatter the arm
        return "provider", "provider_failed"
    if result.problem:
        last_calls = decode(result.trace)["calls"][-1:] if result.trace else []
        if any(call.get("error", {}).get("code") == "restless" for call in last_calls):
            return "resident", "restless"
        # An episode chooses the code of its own `host.fail`.
        return "harness", result.problem.code if re.fullmatch(r"[\w.-]{1,60}", result.problem.code) else "failed"
    if result.verdict == "passed":
        return None, None
    if result.fidelity.server_errors:
        return "harness", "server_error"
    return "resident", "unusable_output" if result.fidelity.unusable_turns else "failed_check"


def awaited(records: Iterable[Record]) -> Fault:
    """Whom a run that stands still is waiting for."""
    thinking: dict[str, Fault] = {}
    for record in records:
        match unwrapped(record.event):
            case Woke(resident=name) | InferenceEnded(resident=name):
                thinking[name] = "resident"
            case InferenceStarted(resident=name):
                thinking[name] = "provider"
            case Decided(resident=name) | Discarded(resident=name) | MindFailed(resident=name):
                thinking.pop(name, None)
    return min(thinking.values(), default="harness")
