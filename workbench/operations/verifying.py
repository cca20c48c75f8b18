"""Checking every record in the store against its hash."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct
from sqlalchemy import Connection, select, text, union

from workbench.errors import HostFailure
from workbench.routines import records
from workbench.routines.evaluation import Verdict
from workbench.store.tables import evaluations, holdings, routines
from workbench.workspace import Workspace


class Verified(Struct):
    checked: int


def verify(space: Workspace) -> Verified:
    """Raises HostFailure, code `corrupt`, with every damaged record in its details."""
    checked, damaged = 0, []
    with space.store.read() as connection:
        if space.store.file:
            damaged += [
                f"database: {line}" for line in connection.scalars(text("PRAGMA integrity_check")) if line != "ok"
            ]
        for name, load in _loaders(connection):
            checked += 1
            try:
                load()
            except HostFailure:
                damaged.append(name)
    if damaged:
        listed = ", ".join(name[:40] for name in damaged[:10])
        advice = "Push those routines again from their folders, or restore a backup."
        raise HostFailure(
            "corrupt", f"{len(damaged)} damaged in {space.store.name}: {listed}. {advice}", {"damaged": damaged}
        )
    return Verified(checked)


def _loaders(connection: Connection) -> Iterator[tuple[str, Callable[[], object]]]:
    for kind, table in records.TABLES.items():
        # What is referred to must exist, too.
        ids = union(
            select(table.c.id),
            select(holdings.c.id).where(holdings.c.kind == kind),
            select(routines.c[kind]).where(routines.c[kind].is_not(None)),
        )
        for record_id in connection.scalars(ids).all():
            yield f"{kind} {record_id}", partial(records.load_body, connection, kind, record_id)
    for version, engine in connection.execute(select(evaluations.c.version, evaluations.c.engine)).all():
        yield f"evaluation {version}", partial(records.load_evaluation, connection, version, Verdict, engine)
