"""Audits."""

from collections.abc import Iterator
from itertools import groupby

from workbench.base.json_values import preview
from workbench.interfaces.cli.views.registry import count, view
from workbench.operations.audits import Adopted, Audit

MAX_SURVIVORS = 40


@view.register
def _(result: Audit) -> Iterator[str]:
    mutants, fuzz = result.mutants, result.fuzz
    score = f"the cases kill {mutants.killed:,} of {count(mutants.total, 'mutant')} ({result.score:.0%})"
    yield f"{result.name}: {score if mutants.total else 'its source has nothing to mutate'}."
    for (file, line, source), group in groupby(
        mutants.survivors[:MAX_SURVIVORS], lambda one: (one.file, one.line, one.source)
    ):
        yield f"  {file}:{line}  {source}"
        yield from (f"    no case notices: {survivor.change}" for survivor in group)
    if len(mutants.survivors) > MAX_SURVIVORS:
        yield f"  ... and {len(mutants.survivors) - MAX_SURVIVORS:,} more; --json shows them all."
    unjudged = f" ({fuzz.not_judged:,} not judged, for want of a recorded call)" if fuzz.not_judged else ""
    yield f"{count(fuzz.runs, 'fresh run')}{unjudged}: {count(len(fuzz.failures), 'failure')}."
    for failure in fuzz.failures:
        yield f"  {failure.id}  {failure.code}{f' at {failure.place}' if failure.place else ''}: {failure.message}"
        yield f"    input {preview(failure.case['input'])}"
        for call in failure.case["calls"][-3:]:
            yield f"    {call['name']} {'fails' if 'error' in call else 'gives ' + preview(call['result'])}"
    if fuzz.failures:
        yield f"  To make a case of one, add: --adopt {fuzz.failures[0].id} --output JSON (or --expected JSON)"
    if result.looks_hard_coded:
        yield "The source looks hard-coded: it holds values of several cases, and seems to look its answers up."
    entries = [one for one in result.copied_literals if one.use == "table"]
    for entry in entries[:10]:
        yield f"  {entry.file}:{entry.line}: {entry.literal} holds the input and output of the case {entry.case!r}."
    if not entries:
        for copied in [one for one in result.copied_literals if one.in_input or result.looks_hard_coded][:10]:
            yield f"  {copied.file}:{copied.line}: {copied.literal} stands in the case {copied.case!r} and in no other."


@view.register
def _(result: Adopted) -> Iterator[str]:
    yield f"Added the case {result.case!r} to {result.file}. It fails until the source is repaired."
