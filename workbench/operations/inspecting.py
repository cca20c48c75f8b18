"""Reading a stored version whole."""

from typing import Any

from msgspec import Struct

from workbench.operations.diffing import find_routine
from workbench.operations.sources import source_warning
from workbench.routines import provenance
from workbench.workspace import Workspace


class Inspected(Struct):
    """`evidence` is by the case's name. For an agent, the withheld cases are only counted."""

    name: str
    task: str
    version: str
    contract: dict[str, Any]
    evaluation: str
    sources: dict[str, str]
    withheld: int
    cases: list[dict[str, Any]]
    evidence: dict[str, str]
    source_warning: str | None  # if it is not proved that the version runs `sources`


def inspect(space: Workspace, reference: str) -> Inspected:
    """The contract, cases and source of a version, or of the active version of a name."""
    routine, project = find_routine(space, reference), space.project
    task = space.seen(routine.task)
    document = task.document()
    with space.store.read() as connection:
        labels = provenance.labels(connection, project.id, task)
    evidence = {case.name: str(label) for case, label in zip(task.cases, labels, strict=True)}
    withheld, code = sum(case.withheld for case in routine.task.cases), routine.version.code
    return Inspected(
        routine.name,
        code.task,
        routine.version.id,
        document["contract"],
        task.mode,
        code.sources,
        withheld,
        document["cases"],
        evidence,
        source_warning(space, routine.version.id),
    )
