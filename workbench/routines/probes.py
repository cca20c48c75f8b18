"""Counting an agent's probes: the answers that it gets which depend on a routine's withheld cases."""

from msgspec import Struct
from sqlalchemy import Connection, select

from workbench.database import put
from workbench.errors import Refusal
from workbench.routines import activation
from workbench.store.tables import probes

ALLOWED = 8  # until a person allows more. An answer gives one bit about each withheld case.


class Probes(Struct):
    used: int = 0
    allowed: int = ALLOWED


def probes_of(connection: Connection, project: str, name: str) -> Probes:
    row = connection.execute(select(probes.c.used, probes.c.allowed).filter_by(project=project, name=name)).first()
    return Probes(*row) if row else Probes()


def spend(connection: Connection, project: str, name: str, what: str, version: str | None) -> None:
    """Count a probe, and put it in the history. Raises Refusal when none is left."""
    now = probes_of(connection, project, name)
    if now.used >= now.allowed:
        raise Refusal(
            "needs_person",
            f"Agents have used all {now.allowed} probes of the withheld cases of {name}, and more answers could reveal"
            f" those cases. Ask a person to look at it, and to run: workbench accept {name} --probes {ALLOWED}",
        )
    put(connection, probes, project=project, name=name, used=now.used + 1, allowed=now.allowed)
    reason = f"{what} (probe {now.used + 1} of {now.allowed})"
    activation.record(connection, activation.State(project, name), "probe", "agent", reason, {"version": version})


def allow_probes(connection: Connection, project: str, name: str, left: int) -> Probes:
    """From now on, agents have `left` probes."""
    used = probes_of(connection, project, name).used
    put(connection, probes, project=project, name=name, used=used, allowed=used + left)
    return Probes(used, used + left)
