"""Sharing a routine with the store's other projects, accepting what a routine may do, and excluding one."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import Connection

from workbench.capabilities import grants
from workbench.database import put, remove
from workbench.errors import Refusal
from workbench.operations.registry import operation
from workbench.routines import activation, allowances, records, search_index
from workbench.routines.activation import RoutineView, active_state, owned_state, sharer_of, view_of
from workbench.routines.allowances import Probes, allow_probes
from workbench.store.tables import exclusions, shares, words
from workbench.workspace import Workspace

MAX_PROBES = 1_000_000


class Shared(Struct):
    name: str
    shared: bool


class Accepted(Struct):
    name: str
    capabilities: list[str] = []
    allowed: list[str] = []
    probes: Probes | None = None


class Excluded(Struct):
    name: str
    excluded: bool


@operation()
def share(space: Workspace, name: str) -> Shared:
    """Let every project of the store run the active version, under its own grants."""
    project = space.project
    with space.store.write() as connection:
        state, _ = active_state(connection, project.id, name)
        if sharer_of(connection, name) not in (None, project.id):
            raise Refusal("name_taken", f"Another project already shares a routine named {name}. Rename yours.")
        put(connection, shares, name=name, owner=project.id)
        search_index.update(connection, project.id, name, state.description)
        view_of(connection, project.id, name).change(connection, "share", space.actor)
    return Shared(name, True)


@operation()
def unshare(space: Workspace, name: str) -> Shared:
    """Stop offering a routine to the other projects."""
    project = space.project
    with space.store.write() as connection:
        owned_state(connection, project.id, name)
        if remove(connection, shares, name=name, owner=project.id):
            remove(connection, words, audience=search_index.EVERYONE, name=name)
            view_of(connection, project.id, name).change(connection, "unshare", space.actor)
    return Shared(name, False)


@operation()
def accept(
    space: Workspace, name: str, expect: str | None = None, *, allow: Sequence[str] = (), probes: int | None = None
) -> Accepted:
    """Accept the capabilities that a shared routine asks for, in the version `expect`.

    `allow` and `probes` are for any routine. `allow` lets an agent's versions use what a denial named. `probes` is the
    number of probes that agents have from now on.
    """
    if space.actor == "agent":
        raise Refusal("needs_person", "Only a person can accept. Give a person the command that you were shown.")
    if probes is not None and not 0 <= probes <= MAX_PROBES:
        raise Refusal("invalid_input", f"Give a number of probes from 0 to {MAX_PROBES:,}.")
    project = space.project
    accepted = Accepted(name)
    with space.store.write() as connection:
        view = view_of(connection, project.id, name)
        if expect is not None:
            activation.check_expected(connection, view.state, expect)
        if not allow and probes is None:
            accepted.capabilities = _accept_shared(connection, view, space.actor)
        for access in allow:
            _check_access(connection, view, access)
            allowances.allow(connection, project.id, view.state, access)
            view.change(connection, "accept", space.actor, f"allowed {access}")
            accepted.allowed.append(access)
        if probes is not None:
            accepted.probes = allow_probes(connection, project.id, name, probes)
            view.change(connection, "accept", space.actor, f"probes left: {probes}")
    return accepted


def _accept_shared(connection: Connection, view: RoutineView, actor: str) -> list[str]:
    state = view.state
    if not view.received or state.task is None:
        advice = "For a routine of this project, give --allow or --probes."
        raise Refusal("not_found", f"No other project shares an active {state.name} with this one. {advice}")
    asked = records.load_task(connection, state.task).contract.capabilities
    accepted = sorted({*view.accepted.split(), *asked})
    view.change(connection, "accept", actor, accepted=" ".join(accepted))
    return accepted


def _check_access(connection: Connection, view: RoutineView, access: str) -> None:
    """Raises Refusal unless `access` is a declared capability, or KIND:GRANT:RIGHT for one of the project's grants."""
    view.state.active_version()  # refuses if there is none
    declared = records.load_task(connection, str(view.state.task)).contract.capabilities
    granted = {f"{grant.kind()}:{grant.name}" for grant in grants.listed(connection, view.project)}
    grant, _, right = access.rpartition(":")
    if access not in declared and not (grant in granted and right.isalnum()):
        advice = "Copy it from the denial. It looks like files:data:write or http:tracker:POST."
        raise Refusal("invalid_input", f"{access!r} names no grant of this project, and no declared tool. {advice}")


@operation()
def exclude(space: Workspace, name: str) -> Excluded:
    """Hide a routine in this project, and refuse to run it here."""
    project = space.project
    with space.store.write() as connection:
        view_of(connection, project.id, name).change(connection, "exclude", space.actor)
        put(connection, exclusions, project=project.id, name=name)
    return Excluded(name, True)


@operation()
def include(space: Workspace, name: str) -> Excluded:
    """Make an excluded routine available again."""
    project = space.project
    with space.store.write() as connection:
        view_of(connection, project.id, name).change(connection, "include", space.actor)
        remove(connection, exclusions, project=project.id, name=name)
    return Excluded(name, False)
