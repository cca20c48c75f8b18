"""From an episode's outcome to its verdict. An episode that checks nothing cannot pass."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct

from gym.episodes.moments import Moment
from sandboxes.outcomes import Completed, Errored, Failed, Outcome

Verdict = Literal["passed", "failed", "error"]
MindFault = Literal["restless", "unusable_output"]
# Raise it when the same minds could get another verdict, so that a stored run or batch can say that the rules changed.
RULES = 2
_SAW = re.compile(r"output\.checks\[(\d+)\]\.saw\b")


class _Claim(Struct, forbid_unknown_fields=True):
    """All that an episode can say of a check."""

    name: Annotated[str, Meta(min_length=1, max_length=500)]
    passed: bool
    saw: Any = UNSET


class Check(_Claim, omit_defaults=True):
    made: Moment | None = None
    of_casting: bool = False  # the gym's own: that enough of a mind's turns gave a usable decision


class _Output(Struct, forbid_unknown_fields=True):
    checks: list[_Claim]


class Problem(Struct, omit_defaults=True):
    code: str
    message: str
    place: str | None = None
    mind_fault: MindFault | None = None  # what a mind had done wrong by then, for which a batch scores a failure

    def __str__(self) -> str:
        return f"{self.code}{f' at {self.place}' if self.place else ''}: {self.message}"


class Judgement(Struct):
    verdict: Verdict
    checks: list[Check]
    problem: Problem | None = None  # why the verdict is `error`


def judge(outcome: Outcome, moments: Sequence[Moment] = (), added: Sequence[Check] = ()) -> Judgement:
    """`moments` are those of the episode's checks, and `added` are the gym's own checks."""
    if isinstance(outcome, Errored):
        # Only a failed check has a `saw`. An episode that was compiled by release 0.1.0 returns it unconverted.
        if outcome.code == "invalid_output" and (saw := _SAW.match(outcome.message)):
            return Judgement(
                "failed", [Check(f"Check {int(saw[1]) + 1} of the episode", False, outcome.message), *added]
            )
        return error(outcome.code, outcome.message, outcome.place)
    if isinstance(outcome, Failed):  # the episode chose this code, so the prefix keeps it apart from the gym's own
        return error(f"episode.{outcome.code}", outcome.message)
    if not isinstance(outcome, Completed):
        return error(outcome.status, outcome.reason)
    try:
        claims = msgspec.convert(outcome.output, _Output).checks
    except msgspec.ValidationError as wrong:
        return error("invalid_output", f"The output is not {{checks}}: {wrong}. Write the episode with episode().")
    if not claims:
        return error("no_checks", "The episode made no check, so it shows nothing. Call gym.check.")
    made = moments if len(moments) == len(claims) else [None] * len(claims)
    checks = [*(Check(one.name, one.passed, one.saw, at) for one, at in zip(claims, made, strict=True)), *added]
    [(name, times)] = Counter(check.name for check in checks).most_common(1)
    if times > 1:
        return error("duplicate_check", f"{times} checks are named {name!r}. Give each its own name.")
    return Judgement("passed" if all(check.passed for check in checks) else "failed", checks)


def error(code: str, message: str, place: str | None = None) -> Judgement:
    return Judgement("error", [], Problem(code, message, place))
