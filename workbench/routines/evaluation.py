"""An evaluation: the verdict on one version, on one engine."""

from collections.abc import Sequence

from msgspec import Struct

from sandboxes.outcomes import Errored, Outcome
from workbench.fixtures.matching import CallSketch
from workbench.routines.task import Origin

FORMAT = 1
LIMITS_THAT_VARY = ("timeout", "memory")  # the same run can exceed them once, and not the next time


class Difference(Struct):
    """Each side is a short piece of JSON text, or None where the path does not exist."""

    path: str
    expected: str | None
    actual: str | None

    def worded(self, before: str = "was", after: str = "now") -> str:
        return f"{self.path}: {before} {self.expected or 'nothing'}, {after} {self.actual or 'nothing'}"


class CaseResult(Struct, omit_defaults=True, gc=False):
    name: str
    passed: bool
    outcome: Outcome
    origin: Origin = "user"
    withheld: bool = False
    # The rest explains a failure.
    differences: Sequence[Difference] = ()
    expected_call: CallSketch | None = None
    made_call: CallSketch | None = None
    place: str | None = None
    log: Sequence[str] = ()


class Verdict(Struct, omit_defaults=True):
    """An evaluation without its cases."""

    format: int
    version: str
    engine: str
    passed: bool
    evaluated_at: str
    mutation_score: float | None = None  # measured where the contract requires one


class Evaluation(Verdict, kw_only=True):
    cases: list[CaseResult]

    def is_final(self) -> bool:
        """A failure is not, if every failing case only ran out of CPU time or memory."""
        failures = (case.outcome for case in self.cases if not case.passed)
        return self.passed or not all(isinstance(one, Errored) and one.code in LIMITS_THAT_VARY for one in failures)
