"""Bundled routines go through the ordinary gate, on first use and after an upgrade. A user's choice always stands."""

from pathlib import Path
from shlex import quote

from msgspec import Struct
from sqlalchemy import Connection, select

from sandboxes.program import engine_identity
from workbench.base.json_values import canonical, digest
from workbench.database import put
from workbench.errors import HostFailure, Refusal
from workbench.operations.activation import activate_in
from workbench.operations.registry import operation
from workbench.operations.runs import admit
from workbench.operations.status import drift
from workbench.operations.versions import evaluation_of, keep_routine
from workbench.routines import activation
from workbench.routines.activation import Active, State
from workbench.routines.bundled import bundled_routines, product_modules
from workbench.routines.compiler import esbuild
from workbench.routines.folder import has_task_file, read_folder
from workbench.routines.routine import Routine
from workbench.store.tables import events, releases
from workbench.workspace import Workspace


class Pinned(Struct):
    routines: dict[str, Routine]
    replaced: list[str]  # bundled names under which a user's own version is active
    notes: list[str]  # sentences for the user, about edited folders that are not what runs


@operation()
def pin(space: Workspace, *names: str) -> Pinned:
    """The active, passing versions of `names` and of all that they use. Raises Refusal, naming one that cannot run."""
    project = space.ensure_project()
    bundled, pinned, wanted = bundled_routines(), Pinned({}, [], []), list(names)
    for name in wanted:
        if name in pinned.routines:
            continue
        released = _release(space, name, bundled[name]) if name in bundled else None
        with space.store.read() as connection:
            state = activation.find_state(connection, project.id, name)
            own_choice = state and activation.activated_by(connection, state) != "release"
        if released and state and not (state.version or state.paused):
            raise Refusal("not_active", f"{name} was undone. `workbench restore {name}` brings the bundled one back.")
        try:
            routine = pinned.routines[name] = admit(space, name)
        except Refusal as refusal:
            if refusal.code == "not_found" and has_task_file(Path(name)):
                advice = f"Push it with `workbench push {quote(name)}`. `gym try` plays an episode's folder as it is."
                raise Refusal("not_found", f"{name} is a folder, and not an active routine's name. {advice}") from None
            raise
        if released not in (None, routine.version.id) and (own_choice or not state):
            pinned.replaced.append(name)
        pinned.notes += filter(None, [drift(space, name)])
        wanted += routine.contract.uses
    return pinned


@operation()
def restore(space: Workspace, name: str, expect: str | None = None) -> Active:
    """Activate the bundled version of `name` in place of a user's, and let upgrades replace it again."""
    if not (folder := bundled_routines().get(name)):
        raise Refusal("not_found", f"No routine named {name!r} is bundled. To go back a version, use `workbench undo`.")
    routine, project = _passing(space, folder), space.project
    with space.store.write() as connection:
        state = activation.state_of(connection, project.id, name)
        activation.check_expected(connection, state, expect)
        reason = f"restored by a {space.actor}"
        active = activate_in(space, connection, routine, expect, "release", reason, accept_changed_cases=True)
        if state.version == active.version:  # the gate recorded nothing, but upgrades must see that this was chosen
            activation.swap_in(connection, state, routine, "release", reason)
        return active


def _release(space: Workspace, name: str, folder: Path) -> str:
    """Bring the project up to date with a bundled routine, and return its version."""
    project, fingerprint = space.project, _fingerprint(folder)
    key = (releases.c.project == project.id, releases.c.name == name)
    with space.store.read() as connection:
        seen = connection.scalar(select(releases.c.version).where(*key, releases.c.fingerprint == fingerprint))
        if seen and not _is_due(connection, activation.state_of(connection, project.id, name), seen):
            return str(seen)
    routine, release = _passing(space, folder), space.for_remote("release")
    with space.store.write() as connection:
        state = activation.state_of(connection, project.id, name)
        if _is_due(connection, state, routine.version.id):
            activate_in(release, connection, routine, state.version, accept_changed_cases=True)
        put(connection, releases, project=project.id, name=name, fingerprint=fingerprint, version=routine.version.id)
    return routine.version.id


def _is_due(connection: Connection, state: State, version: str) -> bool:
    if state.paused or state.version == version:
        return False
    own = select(events.c.actor).where(events.c.project == state.project, events.c.name == state.name)
    last_choice = own.where(events.c.action.in_(["activate", "undo"])).order_by(events.c.id.desc()).limit(1)
    return connection.scalar(last_choice) in (None, "release")


def _passing(space: Workspace, folder: Path) -> Routine:
    routine = read_folder(folder, folder.parent)
    keep_routine(space, routine)
    if not evaluation_of(space, routine).passed:
        advice = f"`workbench test {folder}` shows how. Reinstall routine-workbench."
        raise HostFailure("not_passing", f"The bundled routine {routine.name} fails its own cases. {advice}")
    return routine


def _fingerprint(folder: Path) -> str:
    files = [*sorted(file for file in folder.rglob("*") if file.is_file()), *product_modules().values()]
    return digest(canonical([engine_identity(), esbuild.PACKAGES, *(digest(file.read_bytes()) for file in files)]))
