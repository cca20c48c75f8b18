"""What a person allows agents to do with a routine: what their versions may reach, and how many probes they have."""

from msgspec import Struct
from sqlalchemy import Connection, bindparam, select

from workbench.database import Statement, put
from workbench.errors import Refusal
from workbench.routines import activation
from workbench.routines.activation import TRUSTED, State
from workbench.routines.routine import Approval
from workbench.store.tables import allowances, events, probes

_CHANGES = (
    select(events.c.action, events.c.actor, events.c.task, events.c.version)
    .filter_by(project=bindparam("project"), name=bindparam("name"))
    .where((events.c.action == "activate") | (events.c.action == "undo"))
)
_ALL_CHANGES = Statement(_CHANGES.order_by(events.c.id))
_LAST_CHANGE = Statement(_CHANGES.order_by(events.c.id.desc()).limit(1))
_ALLOWED = Statement(
    select(allowances.c.access).filter_by(**{key: bindparam(key) for key in ("project", "name", "owner")})
)
ALLOWED = 8  # the probes that agents have for each routine, until a person allows more


def limiting_approval(connection: Connection, state: State) -> Approval | None:
    """The approval that the active version is limited to. None if a person chose that version."""
    for action, actor, _, version in _LAST_CHANGE.rows(connection, {"project": state.project, "name": state.name}):
        if action == "activate" and actor in TRUSTED and version == state.version:
            return None
    approval = last_approval(connection, state)
    return None if approval.version == state.version else approval


def last_approval(connection: Connection, state: State) -> Approval:
    """The version that a person chose last.

    An undo never approves an agent's version, because the person has not looked at the version that comes back.
    """
    last = Approval(state.project, None, None)
    stack = [last]  # for each activation that is not undone, the latest one by a person up to there
    for action, actor, task, version in _ALL_CHANGES.rows(connection, {"project": state.project, "name": state.name}):
        if action == "undo":
            stack.pop()
        else:
            stack.append(Approval(state.project, task, version) if actor in TRUSTED else last)
        if actor in TRUSTED:
            last = stack[-1]
    return last


def allowed(connection: Connection, project: str, name: str, owner: str) -> set[str]:
    """What `workbench accept --allow` has added in `project`, for the routine of `owner`."""
    return {access for (access,) in _ALLOWED.rows(connection, {"project": project, "name": name, "owner": owner})}


def allow(connection: Connection, project: str, state: State, access: str) -> None:
    put(connection, allowances, project=project, name=state.name, owner=state.project, access=access)


class Probes(Struct):
    """How many answers that depend on withheld cases agents have had, and how many they may have in all."""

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
    """Give agents `left` probes from now on."""
    used = probes_of(connection, project, name).used
    put(connection, probes, project=project, name=name, used=used, allowed=used + left)
    return Probes(used, used + left)
