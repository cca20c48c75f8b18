"""Reading a stored version whole."""

from typing import Any

from msgspec import Struct

from workbench.operations.diffing import find_routine
from workbench.routines import provenance
from workbench.workspace import Workspace


class Inspected(Struct):
    """Each case has its `evidence` too. For an agent, the withheld ones are only counted."""

    name: str
    task: str
    version: str
    contract: dict[str, Any]
    evaluation: str
    sources: dict[str, str]
    withheld: int
    cases: list[dict[str, Any]]


def inspect(space: Workspace, reference: str) -> Inspected:
    """The contract, cases and source of a version, or of the active version of a name."""
    routine, project = find_routine(space, reference), space.project
    task = routine.task.visible() if space.actor == "agent" else routine.task
    document = task.document()
    with space.store.read() as connection:
        labels = provenance.labels(connection, project.id, task)
    cases = [case | {"evidence": label} for case, label in zip(document["cases"], labels, strict=True)]
    withheld, code = sum(case.withheld for case in routine.task.cases), routine.version.code
    return Inspected(
        routine.name, code.task, routine.version.id, document["contract"], task.mode, code.sources, withheld, cases
    )
