"""Offering a routine to the store's other projects, and each project's say in what it receives."""

from msgspec import Struct

from workbench.database import put, remove
from workbench.errors import Refusal
from workbench.routines import activation, index, records
from workbench.routines.standing import active_state, owned_state, sharer_of, standing_of
from workbench.store.tables import exclusions, shares, words
from workbench.workspace import Workspace


class Shared(Struct):
    name: str
    shared: bool


class Accepted(Struct):
    name: str
    capabilities: list[str]


class Excluded(Struct):
    name: str
    excluded: bool


def share(space: Workspace, name: str) -> Shared:
    """Let every project of the store run the active version, under its own grants."""
    project = space.project
    with space.store.write() as connection:
        state, _ = active_state(connection, project.id, name)
        if sharer_of(connection, name) not in (None, project.id):
            raise Refusal("name_taken", f"Another project already shares a routine named {name}. Rename yours.")
        put(connection, shares, name=name, owner=project.id)
        index.update(connection, project.id, name, state.description)
        standing_of(connection, project.id, name).change(connection, "share", space.actor)
    return Shared(name, True)


def unshare(space: Workspace, name: str) -> Shared:
    project = space.project
    with space.store.write() as connection:
        owned_state(connection, project.id, name)
        if remove(connection, shares, name=name, owner=project.id):
            remove(connection, words, audience=index.EVERYONE, name=name)
            standing_of(connection, project.id, name).change(connection, "unshare", space.actor)
    return Shared(name, False)


def accept(space: Workspace, name: str, expect: str | None = None) -> Accepted:
    """Accept the capabilities that a shared routine asks for, in the version `expect`."""
    project = space.project
    with space.store.write() as connection:
        standing = standing_of(connection, project.id, name)
        if not standing.received or standing.state.task is None:
            raise Refusal(
                "not_found", f"No other project shares an active {name} with this one, so there is nothing to accept."
            )
        if expect is not None:
            activation.check_expected(connection, standing.state, expect)
        asked = records.load_task(connection, standing.state.task).contract.capabilities
        accepted = sorted({*standing.accepted.split(), *asked})
        standing.change(connection, "accept", space.actor, accepted=" ".join(accepted))
    return Accepted(name, accepted)


def exclude(space: Workspace, name: str) -> Excluded:
    """Hide a routine in this project, and refuse to run it here."""
    project = space.project
    with space.store.write() as connection:
        standing_of(connection, project.id, name).change(connection, "exclude", space.actor)
        put(connection, exclusions, project=project.id, name=name)
    return Excluded(name, True)


def include(space: Workspace, name: str) -> Excluded:
    project = space.project
    with space.store.write() as connection:
        standing_of(connection, project.id, name).change(connection, "include", space.actor)
        remove(connection, exclusions, project=project.id, name=name)
    return Excluded(name, False)
