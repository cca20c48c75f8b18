"""Where a case came from, as far as this store can prove it. A task file can claim anything."""

from sqlalchemy import Connection, select

from workbench.database import put
from workbench.routines.task import Case, Expected, Task
from workbench.store.tables import recordings
from workbench.values import canonical, decode, digest, encode


def _digests(routine: str, case: Case, expected: Expected) -> tuple[str, str]:
    """Of what the run was given, and of that with its outcome."""
    given = digest(canonical(decode(encode([routine, case.input, case.calls, case.now, case.seed]))))
    return given, digest(canonical([given, decode(encode(expected))]))


def attest(connection: Connection, project: str, routine: str, case: Case, observed: Expected | None) -> None:
    """This store saw a run with the case's input and calls, and the outcome `observed`."""
    for proof in _digests(routine, case, observed or Expected())[: 2 if observed else 1]:
        put(connection, recordings, project=project, digest=proof)


def labels(connection: Connection, project: str, task: Task) -> list[str]:
    def proven(proof: str) -> bool:
        return connection.scalar(select(recordings.c.digest).filter_by(project=project, digest=proof)) is not None

    def label(case: Case) -> str:
        if case.origin != "recorded":
            return "interpretation" if case.origin == "interpretation" else "written by a user"
        given, whole = _digests(task.name, case, case.expected)
        if proven(given) and not proven(whole):
            return "authenticated trace, with an expectation from a user"
        source = "authenticated trace" if proven(given) else "said to be recorded, but not by this store"
        return f"{source}, with the draft's own expectation" if case.expected_by else source

    return [label(case) for case in task.cases]
