"""Writing the aggregate as JSON, CSV, JUnit and a page. Members are streamed, and nothing private is written."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, Literal

from gym.batches import phrases
from gym.batches.aggregate import PAGE, SUMS, TOKENS, Aggregate, Cell
from gym.batches.experiment import Experiment
from gym.batches.folder import BatchFolder
from gym.batches.scores import OUTCOMES, MemberResult
from gym.reports.pages import TEMPLATES, script_variables
from workbench.base.atomic_files import replacing
from workbench.base.json_values import encode
from workbench.base.junit import Check, Suite, write_junit

SCRIPT = Path(__file__).with_name("templates") / "members.js"
EXAMPLES = 8  # the most failed members that an arm's card links to
MEMBER_FIELDS = [
    *("id", "episode", "arm", "seed", "verdict", "scored", "fault", "cause", "exception", "return_code", "minds"),
    *("locations", "retirements", "duration_s", "infrastructure", "transport", "digest", "prefix", "report"),
]
FIDELITY_FIELDS = [*SUMS, *TOKENS, "served_by", "choices", "attachments"]


def export(batch: Aggregate, experiment: Experiment, folder: BatchFolder) -> None:
    def results(cell: Cell | None = None) -> Iterator[MemberResult]:
        chosen = experiment.cell(cell.episode, cell.arm) if cell else experiment.members()
        return filter(None, map(folder.result, chosen))

    with replacing(folder.path / "aggregate.json") as draft, draft.open("wb") as file:
        file.write(encode(batch.public())[:-1] + b',"members":[')
        separator = b"\n"
        for result in results():
            file.write(separator + encode(result))
            separator = b",\n"
        file.write(b"\n]}\n")
    with replacing(folder.path / "aggregate.csv") as draft, draft.open("w", encoding="utf-8", newline="") as text:
        _write_csv(batch, results(), text)
    with replacing(folder.path / "junit.xml") as draft, draft.open("wb") as file:
        write_junit((_suite(cell, results(cell)) for cell in batch.arms), file)
    with replacing(folder.path / PAGE) as draft:
        write_page(batch, experiment, results, draft)


def _fields(result: MemberResult) -> dict[str, Any]:
    """A member's columns in the CSV, and its properties in JUnit."""
    own = {name: getattr(result, name) for name in MEMBER_FIELDS}
    return own | {name: getattr(result.fidelity, name) for name in FIDELITY_FIELDS}


def _write_csv(batch: Aggregate, results: Iterator[MemberResult], file: IO[str]) -> None:
    checks = list(dict.fromkeys(name for cell in batch.arms for name in cell.checks))
    known = {cell.episode: cell.checks for cell in batch.arms}
    writer = csv.writer(file)
    writer.writerow([*MEMBER_FIELDS, *FIDELITY_FIELDS, *(f"check: {name}" for name in checks)])
    for result in results:
        outcomes = [OUTCOMES[result.checks.get(name)] if name in known[result.episode] else "" for name in checks]
        writer.writerow([*map(_as_text, _fields(result).values()), *outcomes])


def _as_text(value: Any) -> Any:
    """Prepare a value for the CSV. Text that a spreadsheet would run as a formula gets a leading quote."""
    if isinstance(value, dict):
        return encode(value).decode()
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def _suite(cell: Cell, results: Iterator[MemberResult]) -> Suite:
    """If the arm meets its bar, its failed members are marked as skipped. So the file fails when the command does."""
    failed = cell.scored - cell.passes.passed

    def state_of(result: MemberResult) -> Literal["passed", "skipped", "failure", "error"]:
        if not result.fault:
            return "passed"
        if cell.meets_bar:
            return "skipped"
        return "failure" if result.scored else "error"

    def checks() -> Iterator[Check]:
        message = f"{cell.passes.passed} of {cell.scored} scored members passed: {phrases.bar_status(cell)}"
        yield Check("the arm meets its bar", "passed" if cell.meets_bar else "failure", message)
        for result in results:
            properties = {name: v if isinstance(v, str) else encode(v).decode() for name, v in _fields(result).items()}
            yield Check(f"seed {result.seed}", state_of(result), phrases.failure(result), properties)

    if cell.meets_bar:
        failures, errors, skipped = 0, 0, failed + cell.excluded
    else:
        failures, errors, skipped = failed + 1, cell.excluded, 0
    return Suite(f"{cell.episode}: {cell.arm}", cell.attempted + 1, failures, errors, skipped, checks())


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
            if not one.scored:
                state = "excluded"
            elif one.fault:
                state = "failed"
            else:
                state = "passed"
            yield [cells[one.episode, one.arm], one.seed, state, one.fault, one.cause, failing, one.report]

    TEMPLATES.get_template("aggregate.html").stream(
        script_variables(SCRIPT.read_text("utf-8")),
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
    """Return the names of the checks that failed, with the most failures first, and the names of the others."""
    failures = {name: sum(arm.checks[name].of - arm.checks[name].passed for arm in arms) for name in arms[0].checks}
    names = sorted(failures, key=lambda name: -failures[name])
    return [name for name in names if failures[name]], [name for name in names if not failures[name]]
