"""What `run`, `show` and `search` cost with 10,000 routines and a million runs, compared with ten routines."""

import random
from collections.abc import Callable, Iterator
from functools import partial

from bench_sandbox import WORDS, activate, word_cases
from figures import Figure, in_turn

from workbench import Workbench
from workbench.operations.live_runs import draw
from workbench.routines import activation, records, run_history
from workbench.routines.task_checks import freeze_task

VOCABULARY = [f"word{number}x" for number in range(2000)]


def fill(bench: Workbench, routines: int, runs_each: int = run_history.KEPT) -> None:
    """The records that pushing and running would leave, written in one transaction to save an hour."""
    [case] = word_cases(1, 0)
    activate(bench, "sample", WORDS, [case])
    sample, chance, project = bench.admit("sample"), random.Random(0), bench.project.id
    made = bench.trace(bench.run("sample", case["input"]).run).trace
    with bench.store.write() as connection:
        for number in range(routines):
            document = sample.task.document()
            words = " ".join(chance.sample(VOCABULARY, 6))
            document["contract"] |= {
                "name": f"report-{number}",
                "description": f"Summarize the {('weekly', 'monthly')[number % 2]} {words}.",
            }
            routine = sample.for_task(freeze_task(document))
            for record in routine.task, routine.version:
                records.keep(connection, project, routine.name, record)
            activation.swap_in(connection, activation.State(project, routine.name), routine, "person")
            finished = [run_history.Finished(draw()[0], 0, made.outcome, partial(bytes, 200)) for _ in range(runs_each)]
            run_history.keep(connection, project, routine, finished)


def measure() -> Iterator[Figure]:
    value = word_cases(1, 0)[0]["input"]
    work: dict[str, Callable[[Workbench], object]] = {
        "`run`": lambda bench: bench.run("report-7", value),
        "`show`": lambda bench: bench.show("report-7"),
        "`search`, words that every routine has": lambda bench: bench.search("summarize the report"),
        "`search`, common words that no routine has together": lambda bench: bench.search("weekly monthly"),
        "`search`, one routine's name": lambda bench: bench.search("report-7"),
    }
    with Workbench.open("small.db", ".") as small, Workbench.open("large.db", ".") as large:
        fill(small, 10)
        fill(large, 10_000)
        for name, operation in work.items():

            def repeat(bench: Workbench, operation: Callable[[Workbench], object] = operation) -> None:
                for _ in range(200):
                    operation(bench)

            ours, few = in_turn(partial(repeat, large), partial(repeat, small), each=200)
            yield Figure(f"{name}, with 10,000 routines and a million runs", ours, "with ten routines", few, within=2)
