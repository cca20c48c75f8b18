"""Making cases from real runs, and auditing what the cases would miss."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from workbench.errors import Refusal
from workbench.interfaces.cli.app import Input, Run, command, json_option
from workbench.interfaces.cli.text import count, outcome_lines, short

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.operations.audits import Adopted, Audit
    from workbench.operations.cases import Frozen, Recorded

MAX_COPIED = 12
MAX_SURVIVORS = 40
MAX_LITERALS = 10
CaseName = Annotated[str | None, Option("--name", help="The new case's name.")]
Output = Annotated[str | None, Option(metavar="JSON", help="The output that it should have given, or @FILE.")]
Expected = Annotated[str | None, Option(metavar="JSON", help="The whole outcome that it should have given.")]


def expectation(output: str | None, expected: str | None) -> Any:
    """The outcome that --output or --expected gives, or None if neither is given."""
    if output is not None and expected is not None:
        raise Refusal("invalid_input", "--output and --expected cannot go together. Give one of them.")
    if output is not None:
        return {"output": json_option(output, "--output")}
    whole = json_option(expected, "--expected")
    if expected is not None and not isinstance(whole, dict):
        raise Refusal(
            "invalid_input", """--expected takes an outcome, such as {"status": "not_applicable"}. Or use --output."""
        )
    return whole


def view_frozen(result: "Frozen") -> Iterator[str]:
    from workbench.base.json_values import preview

    yield f"Added the case {result.case!r} to {result.file} ({result.evidence})."
    yield f"It expects {preview(result.expected, 400)}. If that is wrong, correct it there."
    if result.effects:
        yield f"It also expects the run's {', '.join(result.effects)} calls. If those were wrong, correct `calls`."
    if result.replaced:
        yield f"Credentials were replaced with made-up values: {', '.join(result.replaced)}."
        yield "If the routine computes something from one, correct the case there."
    yield "This real data is now in the file. Read it before you commit it:"
    yield from (f"  {copied.what} ({count(copied.bytes, 'byte')})" for copied in result.copied[:MAX_COPIED])
    if rest := result.copied[MAX_COPIED:]:
        yield f"  and {len(rest):,} more ({count(sum(copied.bytes for copied in rest), 'byte')})"


@command(view=view_frozen)
def freeze(
    bench: "Workbench",
    run: Run,
    into: Annotated[Path | None, Argument(help="A task file or folder. Default: the routine's folder.")] = None,
    name: CaseName = None,
    output: Output = None,
    expected: Expected = None,
) -> "Frozen":
    """Add a run to a task file as a case."""
    return bench.freeze(run, into, name=name, expected=expectation(output, expected))


def view_recorded(result: "Recorded") -> Iterator[str]:
    from sandboxes.outcomes import Errored

    yield from (f"log: {line}" for line in result.log)
    yield from outcome_lines(result.outcome)
    yield from (f"  {write}" for write in result.writes)
    if result.run:
        yield f"  run {short(result.run)}"
    if result.note:
        yield result.note
    if result.frozen:
        yield from view_frozen(result.frozen)
    elif isinstance(result.outcome, Errored) and result.outcome.code == "denied":
        yield "No case was added."
    else:
        yield "No case was added. Repair the draft, or say what it should give: --output or --expected."


def record_status(result: "Recorded") -> int:
    return 0 if result.frozen else 1


@command(view=view_recorded, status=record_status, sandbox=True)
def record(
    bench: "Workbench",
    folder: Path,
    text: Input = None,
    name: CaseName = None,
    output: Output = None,
    expected: Expected = None,
    allow_effects: Annotated[bool, Option("--allow-effects", help="Let the draft write, and not only read.")] = False,
) -> "Recorded":
    """Run a folder's draft live, and add the run as a case."""
    value = json_option(text, "--input")
    corrected = expectation(output, expected)
    return bench.record(folder, value, name=name, expected=corrected, allow_effects=allow_effects)


def view_audit(result: "Audit | Adopted") -> Iterator[str]:
    from workbench.operations.audits import Adopted

    if isinstance(result, Adopted):
        yield f"Added the case {result.case!r} to {result.file}. It fails until the source is repaired."
        return
    yield from _mutants(result)
    yield from _fresh_runs(result)
    yield from _copied_literals(result)


def _mutants(result: "Audit") -> Iterator[str]:
    mutants = result.mutants
    if mutants.total:
        total = count(mutants.total, "mutant")
        yield f"{result.name}: the cases kill {mutants.killed:,} of {total} ({result.score:.0%})."
    else:
        yield f"{result.name}: its source has nothing to mutate."
    shown = mutants.survivors[:MAX_SURVIVORS]
    for (file, line, source), group in groupby(shown, lambda one: (one.file, one.line, one.source)):
        yield f"  {file}:{line}  {source}"
        yield from (f"    no case notices: {survivor.change}" for survivor in group)
    if len(mutants.survivors) > MAX_SURVIVORS:
        yield f"  ... and {len(mutants.survivors) - MAX_SURVIVORS:,} more; --json shows them all."


def _fresh_runs(result: "Audit") -> Iterator[str]:
    from workbench.base.json_values import preview

    fuzz = result.fuzz
    unjudged = f" ({fuzz.not_judged:,} not judged, since a call had no fixture)" if fuzz.not_judged else ""
    yield f"{count(fuzz.runs, 'fresh run')}{unjudged}: {count(len(fuzz.failures), 'failure')}."
    for failure in fuzz.failures:
        place = f" at {failure.place}" if failure.place else ""
        yield f"  {failure.id}  {failure.code}{place}: {failure.message}"
        yield f"    input {preview(failure.case['input'])}"
        for call in failure.case["calls"][-3:]:
            answer = "fails" if "error" in call else f"gives {preview(call['result'])}"
            yield f"    {call['name']} {answer}"
    if fuzz.failures:
        yield f"  To make a case of one, add: --adopt {fuzz.failures[0].id} --output JSON (or --expected JSON)"


def _copied_literals(result: "Audit") -> Iterator[str]:
    if result.looks_hard_coded:
        yield "The source looks hard-coded: it holds values of several cases, and seems to look its answers up."
    entries = [one for one in result.copied_literals if one.use == "table"]
    for entry in entries[:MAX_LITERALS]:
        yield f"  {entry.file}:{entry.line}: {entry.literal} holds the input and output of the case {entry.case!r}."
    if not entries:
        suspects = [one for one in result.copied_literals if one.in_input or result.looks_hard_coded]
        for copied in suspects[:MAX_LITERALS]:
            yield f"  {copied.file}:{copied.line}: {copied.literal} occurs in the case {copied.case!r} and in no other."


@command(view=view_audit, sandbox=True)
def audit(
    bench: "Workbench",
    routine: Annotated[str, Argument(help="A name, a folder or a version.")],
    seed: Annotated[int, Option(help="The same seed gives the same audit.")] = 0,
    inputs: Annotated[int, Option(help="How many fresh inputs to try.")] = 2000,
    adopt: Annotated[str | None, Option(metavar="FAILURE", help="Add that failure to the task file as a case.")] = None,
    output: Output = None,
    expected: Expected = None,
) -> "Audit | Adopted":
    """Find what the cases would miss: mutants that survive, and fresh inputs that break it."""
    corrected = expectation(output, expected)
    if (adopt is None) != (corrected is None):
        raise Refusal(
            "invalid_input", "Give --adopt together with the right outcome: --output JSON or --expected JSON."
        )
    if adopt is None:
        return bench.audit(routine, seed=seed, inputs=inputs)
    return bench.adopt(routine, adopt, corrected, seed=seed, inputs=inputs)
