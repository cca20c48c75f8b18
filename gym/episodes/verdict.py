"""Turning an episode's outcome into a verdict, and finding where in the run each check was made."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct

from sandboxes.outcomes import Completed, Errored, Failed, Outcome

# gym.ts ends the log with this line. Cases do not compare the log, so moving a check breaks no case.
STEPS = "The checks were made at steps "
Verdict = Literal["passed", "failed", "error"]
MindFault = Literal["restless", "unusable_output"]
# The version of the rules. Increase it when a change could give the same minds another verdict.
# A stored run or batch can then say that the rules have changed.
RULES = 2
_SAW = re.compile(r"output\.checks\[(\d+)\]\.saw\b")


class Moment(Struct, frozen=True, omit_defaults=True):
    """A point between two of the episode's calls. It is the same on every transport, and after a resume."""

    step: int  # the calls so far
    position: int  # the records of the story so far
    at: str
    branch: str | None = None  # the open branch, if any; `at` is then on that branch's clock


def split_log(log: Sequence[str], moments: Sequence[Moment]) -> tuple[Sequence[str], list[Moment]]:
    """Split the log into the episode's own lines and the moment of each check.

    There are no moments if the log was cut short, or if `episode()` did not write its last line.
    """
    if log and log[-1].startswith(STEPS):
        with suppress(msgspec.DecodeError):
            steps = msgspec.json.decode(log[-1].removeprefix(STEPS), type=list[int])
            if all(0 <= step < len(moments) for step in steps):
                return log[:-1], [moments[step] for step in steps]
    return log, []


def step_advice(steps: int, marks: Sequence[str]) -> str:
    """The end of an error message, which says where the episode can stop or fork."""
    named = f"the marks {', '.join(list(dict.fromkeys(marks))[:20])}" if marks else "no mark"
    return f"It has {steps:,} steps, and {named}. Choose among those."


class _Claim(Struct, forbid_unknown_fields=True):
    """A check as the episode returns it."""

    name: Annotated[str, Meta(min_length=1, max_length=500)]
    passed: bool
    saw: Any = UNSET


class Check(_Claim, omit_defaults=True):
    made: Moment | None = None
    of_casting: bool = False  # true for the gym's own check that enough of a mind's turns were usable


class _Output(Struct, forbid_unknown_fields=True):
    checks: list[_Claim]


class Problem(Struct, omit_defaults=True):
    code: str
    message: str
    place: str | None = None
    mind_fault: MindFault | None = None  # what a mind had done wrong before the error; a batch scores it as a failure

    def __str__(self) -> str:
        return f"{self.code}{f' at {self.place}' if self.place else ''}: {self.message}"


class Judgement(Struct):
    verdict: Verdict
    checks: list[Check]
    problem: Problem | None = None  # why the verdict is `error`


def judge(outcome: Outcome, moments: Sequence[Moment] = (), added: Sequence[Check] = ()) -> Judgement:
    """Give the verdict for an outcome. `moments` belong to the episode's checks. `added` are the gym's own checks."""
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
