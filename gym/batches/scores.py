"""One member's result, and whose fault a failure is. A result is public, so it has codes and counts but no message."""

import re
from typing import Literal

import msgspec
from msgspec import Struct, field

from gym.batches.experiment import Member
from gym.episodes.result import Result
from gym.episodes.summary import Blame, Fidelity, RunSummary, as_counter
from gym.episodes.verdict import RULES, Verdict

REPORT = "report.html"
OUTCOMES = {True: "passed", False: "failed", None: "not_reached"}  # of a check
# The gym's own check names the part, whose name may vary with the seed. A batch counts all of those under this name.
USABLE = "Every mind that was cast gives a usable decision"


class MemberResult(Struct, kw_only=True):
    format: Literal[1, 2] = 2  # 1 had no `rules`
    rules: int = 1  # the version of the rules under which it was judged
    id: str
    episode: str
    arm: str
    seed: int
    verdict: Verdict = "error"
    fault: Blame | None = "harness"
    cause: str | None = None
    exception: str | None = None  # the name of its class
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
    report: str | None = None  # relative to the batch's folder

    @property
    def scored(self) -> bool:
        return self.fault in (None, "resident")


decode_result = msgspec.json.Decoder(MemberResult, dec_hook=as_counter).decode


def unplayed(member: Member, cause: str | None) -> MemberResult:
    """The result of a member that left no records."""
    return MemberResult(
        rules=RULES, id=member.id, episode=member.episode, arm=member.arm, seed=member.seed, cause=cause
    )


def counted(member: Member, cause: str | None, summary: RunSummary) -> MemberResult:
    """A result with the totals of the member's records, and no verdict."""
    found = unplayed(member, cause)
    found.prefix = summary.prefix
    found.minds = summary.minds
    found.locations = summary.locations
    found.retirements = summary.retirements
    found.charged_tokens = summary.charged_tokens
    found.fidelity = summary.fidelity
    return found


def finished(member: Member, result: Result, summary: RunSummary) -> MemberResult:
    """The result of a member that played to the end."""
    found = counted(member, None, summary)
    found.verdict, found.digest = result.verdict, result.digest
    for check in result.checks:
        if check.of_casting:
            found.checks[USABLE] = check.passed and found.checks.get(USABLE, True)
        else:
            found.checks[f"{USABLE} (the episode's check)" if check.name == USABLE else check.name] = check.passed
    found.fault, found.cause = _blame(result)
    return found


def _blame(result: Result) -> tuple[Blame | None, str | None]:
    """Return whose fault the failure is, and its cause. Both are None for a member that passed."""
    failures = result.fidelity.mind_failures
    if failures["provider"]:  # even if it passed, since excluding only failures would raise the arm's rate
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
