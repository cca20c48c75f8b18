"""Tasks, versions and evaluations in the store, and the proofs that a case comes from a real run.

Each record is checked against its hash when it is loaded.
"""

from typing import Literal, TypeVar

import msgspec
from sqlalchemy import Connection, LargeBinary, Table, bindparam, cast, select

from sandboxes.program import engine_identity
from workbench.base.instants import real_now_ms
from workbench.base.json_values import canonical, decode, digest, encode, id_range, short
from workbench.database import Statement, put, remove
from workbench.errors import HostFailure, Refusal
from workbench.routines.task import Case, Expected, Task
from workbench.routines.version import Evaluation, Verdict, Version
from workbench.store.tables import evaluations, holdings, recordings, tasks, unproved, versions

Kind = Literal["task", "version"]
TABLES: dict[Kind, Table] = {"task": tasks, "version": versions}
V = TypeVar("V", bound=Verdict)
NOT_CHECKED = "not checked"  # the reason that migration 0002 gives for the versions that it finds
# The cast keeps a body readable after someone has edited it as text.
_BODY = {
    kind: Statement(select(cast(table.c.body, LargeBinary)).where(table.c.id == bindparam("id")))
    for kind, table in TABLES.items()
}
_EVALUATION = select(evaluations.c.digest, cast(evaluations.c.body, LargeBinary)).where(
    evaluations.c.version == bindparam("version"), evaluations.c.engine == bindparam("engine")
)
_UNPROVED = Statement(select(unproved.c.reason).filter_by(version=bindparam("version")))
_HELD = (
    select(holdings.c.id)
    .where(holdings.c.project == bindparam("project"), holdings.c.kind == bindparam("kind"))
    .where(holdings.c.id.between(bindparam("first"), bindparam("last")))
    .limit(2)
)


def corrupt(what: str, record_id: str) -> HostFailure:
    advice = "Run `workbench verify`, then push the routine again from its folder or restore a backup."
    return HostFailure("corrupt", f"The stored {what} {short(record_id)} is damaged. {advice}")


def _stored(connection: Connection, kind: Kind, record_id: str) -> bytes | None:
    return next((body for (body,) in _BODY[kind].rows(connection, {"id": record_id})), None)


def load_body(connection: Connection, kind: Kind, record_id: str) -> bytes:
    body = _stored(connection, kind, record_id)
    if body is None or digest(body) != record_id:
        raise corrupt(kind, record_id)
    return body


def load_task(connection: Connection, task_id: str) -> Task:
    return Task(load_body(connection, "task", task_id), task_id)


def load_version(connection: Connection, version_id: str) -> Version:
    return Version.decode(load_body(connection, "version", version_id), version_id)


def keep(connection: Connection, project: str, name: str, record: Task | Version, doubt: str | None = None) -> None:
    """Store a record, and let the project use it. A damaged copy is replaced, since the ID proves this one right.

    `doubt` says why a version is not proved to come from its source. It is ignored if the version was proved before.
    """
    kind: Kind = "task" if isinstance(record, Task) else "version"
    table = TABLES[kind]
    stored = _stored(connection, kind, record.id)
    if stored is None:
        connection.execute(table.insert(), {"id": record.id, "body": record.body})
    elif stored != record.body:
        connection.execute(table.update().where(table.c.id == record.id), {"body": record.body})
    if kind == "version" and doubt is None:
        remove(connection, unproved, version=record.id)
    elif doubt and (stored is None or why_unproved(connection, record.id)):
        put(connection, unproved, version=record.id, reason=doubt)
    if not matching_ids(connection, project, kind, record.id):
        holding = {"project": project, "kind": kind, "id": record.id, "name": name, "at": real_now_ms()}
        connection.execute(holdings.insert(), holding)


def why_unproved(connection: Connection, version_id: str) -> str | None:
    """Why the version is not proved to come from its source, or None if it is proved."""
    return next((reason for (reason,) in _UNPROVED.rows(connection, {"version": version_id})), None)


def matching_ids(connection: Connection, project: str, kind: Kind, prefix: str) -> list[str]:
    """Up to two of the project's IDs that start with `prefix`."""
    if not (bounds := id_range(prefix, 64)):
        return []
    return list(connection.scalars(_HELD, {"project": project, "kind": kind, "first": bounds[0], "last": bounds[1]}))


def resolve(connection: Connection, project: str, kind: Kind, prefix: str) -> str:
    """The one ID in the project that starts with `prefix`. Raises Refusal if there is none, or more than one."""
    match matching_ids(connection, project, kind, prefix):
        case [only]:
            return only
        case []:
            source = "prepare" if kind == "task" else "submit"
            raise Refusal(
                "not_found", f"This project has no {kind} {prefix!r}. Use the ID that `workbench {source}` gave."
            )
        case _:
            raise Refusal("not_found", f"More than one {kind} starts with {prefix!r}. Give more of the ID.")


def load_evaluation(connection: Connection, version_id: str, view: type[V], engine: str | None = None) -> V | None:
    """The version's evaluation on `engine`, by default the current one, decoded as `view`."""
    engine = engine or engine_identity()
    row = connection.execute(_EVALUATION, {"version": version_id, "engine": engine}).first()
    if row is None:
        return None
    found = msgspec.json.decode(row[1], type=view) if digest(row[1]) == row[0] else None
    if found is None or (found.version, found.engine) != (version_id, engine):
        raise corrupt("evaluation of version", version_id)
    return found


def final_evaluation(connection: Connection, version_id: str) -> Evaluation | None:
    kept = load_evaluation(connection, version_id, Evaluation)
    return kept if kept and kept.is_final() else None


def keep_evaluation(connection: Connection, evaluation: Evaluation) -> Evaluation:
    """Store an evaluation, unless the version has a final one already. Return the one that is in the store."""
    if first := final_evaluation(connection, evaluation.version):
        return first
    body = encode(evaluation)
    row = {"version": evaluation.version, "engine": evaluation.engine, "digest": digest(body), "body": body}
    put(connection, evaluations, **row)
    return evaluation


def latest_task(connection: Connection, project: str, name: str) -> str | None:
    held = select(holdings.c.id).where(
        holdings.c.project == project, holdings.c.name == name, holdings.c.kind == "task"
    )
    latest: str | None = connection.scalar(held.order_by(holdings.c.at.desc()).limit(1))
    return latest


def forget_damaged_evaluation(connection: Connection, version_id: str) -> None:
    try:
        load_evaluation(connection, version_id, Verdict)
    except HostFailure:
        connection.execute(evaluations.delete().filter_by(version=version_id, engine=engine_identity()))


def _digests(routine: str, case: Case, expected: Expected) -> tuple[str, str]:
    """Two digests: of what the run was given, and of that together with its outcome."""
    given = digest(canonical(decode(encode([routine, case.input, case.calls, case.now, case.seed]))))
    return given, digest(canonical([given, decode(encode(expected))]))


def note_seen(connection: Connection, project: str, proof: str) -> None:
    """Keep a digest of something that happened in this project. A file can claim anything, but cannot add one."""
    put(connection, recordings, project=project, digest=proof)


def was_seen(connection: Connection, project: str, proof: str) -> bool:
    return connection.scalar(select(recordings.c.digest).filter_by(project=project, digest=proof)) is not None


def attest(connection: Connection, project: str, routine: str, case: Case, observed: Expected | None) -> None:
    """Record that this store saw a run with the case's input and calls, and with the outcome `observed` if given."""
    given, whole = _digests(routine, case, observed or Expected())
    note_seen(connection, project, given)
    if observed:
        note_seen(connection, project, whole)


def labels(connection: Connection, project: str, task: Task) -> list[str]:
    """For each case, what this store can prove about where it came from."""

    def label(case: Case) -> str:
        if case.origin != "recorded":
            return "interpretation" if case.origin == "interpretation" else "written by a user"
        given, whole = _digests(task.name, case, case.expected)
        if was_seen(connection, project, given) and not was_seen(connection, project, whole):
            return "authenticated trace, with an expectation from a user"
        source = (
            "authenticated trace"
            if was_seen(connection, project, given)
            else "said to be recorded, but not by this store"
        )
        return f"{source}, with the draft's own expectation" if case.expected_by else source

    return [label(case) for case in task.cases]
