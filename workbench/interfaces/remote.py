"""The operations that MCP and HTTP offer: each one's request, its scope, and how a refusal is worded."""

import inspect
import re
from typing import Annotated, Any, ClassVar, Generic, TypeVar

import msgspec
from msgspec import Meta, Struct

from workbench.api import Workbench
from workbench.base.json_values import NotJson, canonical, encode, preview
from workbench.errors import Refusal, WorkbenchError
from workbench.fixtures.matching import CallSketch
from workbench.operations.activation import Paused
from workbench.operations.audits import Audit
from workbench.operations.cases import Fixtures
from workbench.operations.catalog import Event, Inspected, Listed, Matches, Shown
from workbench.operations.diffs import Diff
from workbench.operations.grants import Grants
from workbench.operations.runs import RunResult
from workbench.operations.tokens import Scope
from workbench.operations.versions import Prepared, Submitted
from workbench.routines.activation import Active
from workbench.routines.run_history import KeptRun, RunSummary
from workbench.routines.version import Evaluation

Text = Annotated[str, Meta(min_length=1, max_length=200)]
T = TypeVar("T")


class Request(Struct, forbid_unknown_fields=True, kw_only=True):
    operation: ClassVar[str]
    scope: ClassVar[Scope] = "author"
    reads_only: ClassVar[bool] = False

    def __call__(self, bench: Workbench) -> object:
        raise NotImplementedError


class Page(Struct, Generic[T]):
    """`next_offset` is null on the last page."""

    items: list[T]
    total: int
    next_offset: int | None


class _Paged(Request, kw_only=True):
    reads_only = True
    offset: Annotated[int, Meta(ge=0, le=10**9)] = 0
    limit: Annotated[int, Meta(ge=1, le=500)] = 50

    def page(self, items: list[T]) -> Page[T]:
        return self.part(items[self.offset : self.offset + self.limit], len(items))

    def part(self, items: list[T], total: int) -> Page[T]:
        return Page(items, total, end if (end := self.offset + self.limit) < total else None)


class Search(Request):
    """Find active routines by words of their names and descriptions. Each comes with all that a run needs."""

    operation, scope, reads_only = "search", "run", True
    query: Text
    limit: Annotated[int, Meta(ge=1, le=50)] = 5

    def __call__(self, bench: Workbench) -> Matches:
        return bench.search(self.query, self.limit)


class List(_Paged):
    """List the project's routines."""

    operation, scope = "list", "run"

    def __call__(self, bench: Workbench) -> Page[Listed]:
        return self.page(bench.list().routines)


class Show(Request):
    """A routine's active version, its hint, and any staged revision."""

    operation, scope, reads_only = "show", "run", True
    name: Text

    def __call__(self, bench: Workbench) -> Shown:
        return bench.show(self.name)


class Run(Request):
    """Run a routine's active version. If it is not `expected_version`, nothing runs: read the new hint, then retry."""

    operation, scope = "run", "run"
    name: Text
    input: Any = None
    expected_version: Text | None = None

    def __call__(self, bench: Workbench) -> RunResult:
        return bench.run(self.name, self.input, self.expected_version)


class Inspect(Request):
    """The contract, cases and source of a version, or of a name's active version."""

    operation, reads_only = "inspect", True
    routine: Text

    def __call__(self, bench: Workbench) -> Inspected:
        return bench.inspect(self.routine)


class History(_Paged):
    """A routine's activations, undos, pauses and probes, newest first."""

    operation = "history"
    name: Text

    def __call__(self, bench: Workbench) -> Page[Event]:
        found = bench.history(self.name, latest=self.limit, skip=self.offset)
        return self.part(found.events[::-1], found.total_events)


class Runs(_Paged):
    """A routine's latest runs, newest first."""

    operation = "runs"
    name: Text

    def __call__(self, bench: Workbench) -> Page[RunSummary]:
        return self.page(bench.history(self.name, latest=0).runs)


class Trace(Request):
    """A run's input, calls, log and outcome."""

    operation, reads_only = "trace", True
    run: Text

    def __call__(self, bench: Workbench) -> KeptRun:
        return bench.trace(self.run)


class ListGrants(Request):
    """What the project's routines may reach. Only a person can grant, with the `workbench grant` command."""

    operation, reads_only = "grants", True

    def __call__(self, bench: Workbench) -> Grants:
        return bench.grants()


class Record(Request):
    """Make real calls that only read, to get a case's `calls`. Name the `routine` if a grant is limited to it."""

    operation, reads_only = "record", True
    calls: list[CallSketch]
    routine: Text | None = None

    def __call__(self, bench: Workbench) -> Fixtures:
        return bench.record_calls(self.calls, self.routine)


class Prepare(Request):
    """Freeze a task before you write its source. Give a whole `task`; or `extend` an active routine's task by name,
    with more `cases` or with parts of its `contract` replaced, which keeps all its cases, hidden ones too."""

    operation = "prepare"
    task: dict[str, Any] | None = None
    extend: Text | None = None
    cases: list[dict[str, Any]] = []
    contract: dict[str, Any] = {}

    def __call__(self, bench: Workbench) -> Prepared:
        if self.extend is not None and self.task is None:
            return bench.extend(self.extend, self.cases, self.contract)
        if self.task is None or self.extend or self.cases or self.contract:
            raise Refusal("invalid_input", "Give either `task`, or `extend` with `cases` or `contract`.")
        return bench.prepare(self.task)


class Freeze(Request):
    """Prepare the active task with a run as one more case. Give `expected` if its outcome was wrong. Then submit."""

    operation = "freeze"
    run: Text
    case_name: Text | None = None
    expected: dict[str, Any] | None = None

    def __call__(self, bench: Workbench) -> Prepared:
        return bench.extend_with_run(self.run, self.case_name, self.expected)


class Submit(Request):
    """Compile TypeScript into a version of a prepared task. It can import no file or package."""

    operation = "submit"
    task: Text
    source: str

    def __call__(self, bench: Workbench) -> Submitted:
        return bench.submit(self.task, source=self.source)


class Evaluate(Request):
    """Run a version's frozen cases. A failing one shows its differences, calls, log and line. Withheld cases run
    once the others pass, and only a few times for each routine."""

    operation = "evaluate"
    version: Text

    def __call__(self, bench: Workbench) -> Evaluation:
        return bench.evaluate(self.version)


class AuditCases(Request):
    """Find what the cases of a passing version would miss: surviving mutants, and fresh inputs that break it."""

    operation, reads_only = "audit", True
    routine: Text
    seed: Annotated[int, Meta(ge=0, le=2**53 - 1)] = 0

    def __call__(self, bench: Workbench) -> Audit:
        return bench.audit(self.routine, seed=self.seed)


class Compare(Request):
    """Compare a version with the active one: source, contract, cases, capabilities, and real runs that change."""

    operation, reads_only = "diff", True
    version: Text

    def __call__(self, bench: Workbench) -> Diff:
        return bench.diff(self.version)


class Activate(Request):
    """Make a passing version the active one. To replace one, name it as `expected_version`."""

    operation = "activate"
    version: Text
    expected_version: Text | None = None
    accept_changed_cases: Annotated[bool, Meta(description="Only a person's word counts.")] = False

    def __call__(self, bench: Workbench) -> Active:
        return bench.activate(self.version, self.expected_version, accept_changed_cases=self.accept_changed_cases)


class Undo(Request):
    """Restore the task and version that were active before `expected_version`."""

    operation = "undo"
    name: Text
    expected_version: Text

    def __call__(self, bench: Workbench) -> Active:
        return bench.undo(self.name, self.expected_version)


class Pause(Request):
    """Refuse to run a routine until it is resumed."""

    operation = "pause"
    name: Text

    def __call__(self, bench: Workbench) -> Paused:
        return bench.pause(self.name)


class Resume(Request):
    """Let a paused routine run again. Only a person can resume what a person paused."""

    operation = "resume"
    name: Text

    def __call__(self, bench: Workbench) -> Paused:
        return bench.resume(self.name)


class Apply(Request):
    """Activate the staged revision, if it is `version` and `expected_version` is active."""

    operation, scope = "apply", "admin"
    name: Text
    version: Text
    expected_version: Text

    def __call__(self, bench: Workbench) -> Active:
        return bench.apply(self.name, self.expected_version, version=self.version)


REQUESTS: dict[str, type[Request]] = {
    kind.operation: kind for base in (Request, _Paged) for kind in base.__subclasses__() if kind is not _Paged
}


R = TypeVar("R", bound=Request)


def parse_request(kind: type[R], arguments: Any) -> R:
    try:
        request = msgspec.convert(arguments, kind)
        # Inputs, tasks and sources are checked by their own operations, which have codes for them.
        canonical(
            {
                key: value
                for key, value in arguments.items()
                if isinstance(value, str) and key not in ("input", "source")
            }
        )
    except (msgspec.ValidationError, NotJson, UnicodeError) as error:
        advice = f"It takes {', '.join(kind.__struct_fields__) or 'nothing'}."
        raise Refusal("invalid_input", f"The arguments of {kind.operation} are wrong: {error}. {advice}") from None
    return request


def summary(kind: type[Request]) -> str:
    return " ".join((inspect.getdoc(kind) or "").split())


def request_schema(kind: type[Request]) -> dict[str, Any]:
    """Self-contained, with the object at the top, as MCP clients need it."""
    definitions = msgspec.json.schema(kind)["$defs"]
    schema: dict[str, Any] = {
        key: value for key, value in definitions.pop(kind.__name__).items() if key not in ("title", "description")
    }
    return schema | ({"$defs": definitions} if definitions else {})


# A command that has no operation stays as it is, for a person to run.
COMMAND = re.compile(rf"`workbench ({'|'.join(REQUESTS)})\b[^`]*`")


def _as_field(name: str, value: Any) -> str:
    return f"{preview('expected_version' if name == 'expect' else name)}: {preview(value)}"


def error_json(error: WorkbenchError) -> bytes:
    message = error.worded(_as_field).replace("`workbench history NAME`", "`runs`")
    return encode(error.document(COMMAND.sub(r"`\1`", message)))
