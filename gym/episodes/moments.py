"""Where in a run each check was made. The episode counts its calls, and the host knows where each left the story."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

# gym.ts ends the log with this line. Cases compare the output and not the log, so moving a check breaks none.
STEPS = "The checks were made at steps "


class Moment(Struct, frozen=True, omit_defaults=True):
    """A run between two of the episode's calls. It is the same on every transport, and after a resume."""

    step: int  # the calls so far
    position: int  # the records of the story so far
    at: str
    branch: str | None = None  # the one that is open, whose clock `at` is on


def split_log(log: Sequence[str], moments: Sequence[Moment]) -> tuple[Sequence[str], list[Moment]]:
    """The episode's own lines, and each check's moment: none if the log was cut, or `episode()` did not write it."""
    if log and log[-1].startswith(STEPS):
        with suppress(msgspec.DecodeError):
            steps = msgspec.json.decode(log[-1].removeprefix(STEPS), type=list[int])
            if all(0 <= step < len(moments) for step in steps):
                return log[:-1], [moments[step] for step in steps]
    return log, []


def waypoints(steps: int, marks: Sequence[str]) -> str:
    named = f"the marks {', '.join(list(dict.fromkeys(marks))[:20])}" if marks else "no mark"
    return f"It has {steps:,} steps, and {named}. Choose among those."
