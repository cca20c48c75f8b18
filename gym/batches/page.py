"""A batch as one HTML file, with nothing to fetch. It reads without its script, which only lists the members."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from gym.batches import wording
from gym.batches.aggregate import Aggregate, Cell
from gym.batches.experiment import Experiment
from gym.batches.results import MemberResult
from gym.reports.templating import TEMPLATES, scripted

SCRIPT = Path(__file__).with_name("templates") / "members.js"
EXAMPLES = 8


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
        wording=wording,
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
