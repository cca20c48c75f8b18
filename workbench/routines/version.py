"""A version is one immutable attempt at a task. An evaluation is the verdict on it, on one engine."""

import re
from collections.abc import Sequence
from typing import Any, Self

import msgspec
from msgspec import Struct

from sandboxes.outcomes import Errored, Outcome
from workbench.base.json_values import canonical, digest
from workbench.fixtures.matching import CallSketch
from workbench.routines.task import Origin

FORMAT = 1
ENTRY = "routine.ts"
LIMITS_THAT_VARY = ("timeout", "memory")  # the same run can exceed them once, and not the next time


class Code(Struct, frozen=True):
    """A version's stored form. Paths are relative to the routine's folder."""

    format: int
    task: str
    sources: dict[str, str]
    javascript: str
    source_map: dict[str, Any]
    web_globals: str
    engine: str

    def packages(self) -> list[str]:
        """The names of the npm packages that are bundled in the JavaScript."""
        found = (re.match(r"node_modules/((@[^/]+/)?[^/]+)", name) for name in self.source_map["sources"])
        return sorted({package[1] for package in found if package})


class Version(Struct, frozen=True):
    id: str
    body: bytes
    code: Code

    @classmethod
    def of(cls, code: Code) -> Self:
        body = canonical(msgspec.structs.asdict(code))
        return cls(digest(body), body, code)

    @classmethod
    def decode(cls, body: bytes, checked_id: str | None = None) -> Self:
        return cls(checked_id or digest(body), body, msgspec.json.decode(body, type=Code))


class Difference(Struct):
    """A place where two values differ. Each side is short JSON text, or None where the path does not exist."""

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
        """Whether the verdict is settled. It is not if every failing case only ran out of CPU time or memory."""
        failures = (case.outcome for case in self.cases if not case.passed)
        return self.passed or not all(isinstance(one, Errored) and one.code in LIMITS_THAT_VARY for one in failures)
