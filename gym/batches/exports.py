"""The aggregate as JSON, CSV, JUnit and a page. Members are streamed into each, and nothing private is."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from gym.batches import phrases
from gym.batches.aggregate import PAGE, SUMS, TOKENS, Aggregate, Cell
from gym.batches.experiment import Experiment
from gym.batches.folder import BatchFolder
from gym.batches.scores import MemberResult
from gym.reports.pages import TEMPLATES, scripted
from workbench.base.atomic_files import replacing
from workbench.base.json_values import encode
from workbench.base.junit import Check, Suite, write_junit

OWN = ["id", "episode", "arm", "seed", "verdict", "scored", "fault", "cause", "exception", "return_code", "minds"]
SCRIPT = Path(__file__).with_name("templates") / "members.js"
EXAMPLES = 8


OWN += ["locations", "retirements", "duration_s", "infrastructure", "transport", "digest", "prefix", "report"]
COUNTED = [*SUMS, *TOKENS, "served_by", "choices", "attachments"]


def export(batch: Aggregate, experiment: Experiment, folder: BatchFolder) -> None:
    def results(cell: Cell | None = None) -> Iterator[MemberResult]:
        chosen = experiment.cell(cell.episode, cell.arm) if cell else experiment.members()
        return filter(None, map(folder.result, chosen))

    with replacing(folder.path / "aggregate.json") as draft, draft.open("wb") as file:
        file.write(encode(batch.public())[:-1] + b',"members":[')
        file.writelines(b",\n"[not number :] + encode(result) for number, result in enumerate(results()))
        file.write(b"\n]}\n")
    with replacing(folder.path / "aggregate.csv") as draft, draft.open("w", encoding="utf-8", newline="") as text:
        _write_csv(batch, results(), text)
    with replacing(folder.path / "junit.xml") as draft, draft.open("wb") as file:
        write_junit((_suite(cell, results(cell)) for cell in batch.arms), file)
    with replacing(folder.path / PAGE) as draft:
        write_page(batch, experiment, results, draft)


def _write_csv(batch: Aggregate, results: Iterator[MemberResult], file: IO[str]) -> None:
    checks = list(dict.fromkeys(name for cell in batch.arms for name in cell.checks))
    known = {cell.episode: cell.checks for cell in batch.arms}
    words = {True: "passed", False: "failed", None: "not_reached"}
    writer = csv.writer(file)
    writer.writerow([*OWN, *COUNTED, *(f"check: {name}" for name in checks)])
    for result in results:
        values = [getattr(result, name) for name in OWN] + [getattr(result.fidelity, name) for name in COUNTED]
        outcomes = [words[result.checks.get(name)] if name in known[result.episode] else "" for name in checks]
        writer.writerow([*map(_as_text, values), *outcomes])


def _as_text(value: Any) -> Any:
    """A spreadsheet would run some text as a formula."""
    if isinstance(value, dict):
        return encode(value).decode()
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def _suite(cell: Cell, results: Iterator[MemberResult]) -> Suite:
    """A member that the arm's bar tolerates is skipped, so the file fails exactly when the command does."""
    failed, tolerated = cell.scored - cell.passes.passed, cell.meets_bar

    def checks() -> Iterator[Check]:
        told = f"{cell.passes.passed} of {cell.scored} scored members passed: {phrases.standing(cell)}"
        yield Check("the arm meets its bar", "passed" if tolerated else "failure", told)
        for result in results:
            fields = {name: getattr(result, name) for name in OWN} | {n: getattr(result.fidelity, n) for n in COUNTED}
            properties = {name: v if isinstance(v, str) else encode(v).decode() for name, v in fields.items()}
            kind: Any = "skipped" if tolerated else "failure" if result.scored else "error"
            yield Check(f"seed {result.seed}", kind if result.fault else "passed", phrases.failure(result), properties)

    counts = (0, 0, failed + cell.excluded) if tolerated else (failed + 1, cell.excluded, 0)
    return Suite(f"{cell.episode}: {cell.arm}", cell.attempted + 1, *counts, checks())


def write_page(
    batch: Aggregate, experiment: Experiment, results: Callable[[], Iterator[MemberResult]], file: Path
) -> None:
    cells = {(cell.episode, cell.arm): number for number, cell in enumerate(batch.arms)}
    checks = {name: n for n, name in enumerate(dict.fromkeys(name for cell in batch.arms for name in cell.checks))}
    examples: dict[tuple[str, str], list[MemberResult]] = defaultdict(list)
    for result in results():
        if result.fault and result.report and len(examples[result.episode, result.arm]) < EXAMPLES:
            examples[result.episode, result.arm].append(result)

    def rows() -> Iterator[list[object]]:
        for one in results():
            failing = [checks[name] for name, passed in one.checks.items() if not passed and name in checks]
            state = "excluded" if not one.scored else "failed" if one.fault else "passed"
            yield [cells[one.episode, one.arm], one.seed, state, one.fault, one.cause, failing, one.report]

    TEMPLATES.get_template("aggregate.html").stream(
        scripted(SCRIPT.read_text("utf-8")),
        batch=batch,
        experiment=experiment,
        phrases=phrases,
        cells=cells,
        checks=checks,
        examples=examples,
        sorted_checks=_sorted_checks,
        rows=rows(),
    ).dump(str(file), "utf-8")


def _sorted_checks(arms: list[Cell]) -> tuple[list[str], list[str]]:
    """Those that failed, the worst first, and the rest."""
    failures = {name: sum(arm.checks[name].of - arm.checks[name].passed for arm in arms) for name in arms[0].checks}
    names = sorted(failures, key=lambda name: -failures[name])
    return [name for name in names if failures[name]], [name for name in names if not failures[name]]
