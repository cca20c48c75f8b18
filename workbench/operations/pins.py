"""Pinning the versions that a run will use, and installing or restoring the bundled routines.

A bundled routine is evaluated and activated like any other, on first use and after an upgrade. It never replaces a
version that a user chose.
"""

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
    bundled = bundled_routines()
    pinned = Pinned({}, [], [])
    wanted = list(names)
    for name in wanted:  # the list grows by what each routine uses
        if name in pinned.routines:
            continue
        released = _install_bundled(space, name, bundled[name]) if name in bundled else None
        with space.store.read() as connection:
            state = activation.find_state(connection, project.id, name)
            own_choice = state and activation.activated_by(connection, state) != "release"
        if released and state and not (state.version or state.paused):
            raise Refusal("not_active", f"{name} was undone. `workbench restore {name}` brings the bundled one back.")
        try:
            routine = admit(space, name)
        except Refusal as refusal:
            if refusal.code == "not_found" and has_task_file(Path(name)):
                advice = f"Push it with `workbench push {quote(name)}`. `gym try` plays an episode's folder as it is."
                raise Refusal("not_found", f"{name} is a folder, and not an active routine's name. {advice}") from None
            raise
        pinned.routines[name] = routine
        if released not in (None, routine.version.id) and (own_choice or not state):
            pinned.replaced.append(name)
        if note := drift(space, name):
            pinned.notes.append(note)
        wanted += routine.contract.uses
    return pinned


@operation()
def restore(space: Workspace, name: str, expect: str | None = None) -> Active:
    """Activate the bundled version of `name` in place of a user's, and let upgrades replace it again."""
    folder = bundled_routines().get(name)
    if folder is None:
        raise Refusal("not_found", f"No routine named {name!r} is bundled. To go back a version, use `workbench undo`.")
    routine = _keep_passing(space, folder)
    project = space.project
    with space.store.write() as connection:
        state = activation.state_of(connection, project.id, name)
        activation.check_expected(connection, state, expect)
        reason = f"restored by a {space.actor}"
        active = activate_in(space, connection, routine, expect, "release", reason, accept_changed_cases=True)
        if state.version == active.version:  # `activate_in` recorded no event, and later upgrades need one
            activation.swap_in(connection, state, routine, "release", reason)
        return active


def _install_bundled(space: Workspace, name: str, folder: Path) -> str:
    """Bring the project up to date with a bundled routine, and return its version."""
    project = space.project
    fingerprint = _fingerprint(folder)
    key = (releases.c.project == project.id, releases.c.name == name)
    with space.store.read() as connection:
        seen = connection.scalar(select(releases.c.version).where(*key, releases.c.fingerprint == fingerprint))
        if seen and not _should_activate(connection, activation.state_of(connection, project.id, name), seen):
            return str(seen)
    routine = _keep_passing(space, folder)
    release = space.for_remote("release")
    with space.store.write() as connection:
        state = activation.state_of(connection, project.id, name)
        if _should_activate(connection, state, routine.version.id):
            activate_in(release, connection, routine, state.version, accept_changed_cases=True)
        put(connection, releases, project=project.id, name=name, fingerprint=fingerprint, version=routine.version.id)
    return routine.version.id


def _should_activate(connection: Connection, state: State, version: str) -> bool:
    """Whether the bundled `version` should become active. It should not if a user has paused, activated or undone."""
    if state.paused or state.version == version:
        return False
    own = select(events.c.actor).where(events.c.project == state.project, events.c.name == state.name)
    last_choice = own.where(events.c.action.in_(["activate", "undo"])).order_by(events.c.id.desc()).limit(1)
    return connection.scalar(last_choice) in (None, "release")


def _keep_passing(space: Workspace, folder: Path) -> Routine:
    """Store and evaluate a bundled routine. Raises HostFailure if it fails its cases."""
    routine = read_folder(folder, folder.parent)
    keep_routine(space, routine)
    if not evaluation_of(space, routine).passed:
        advice = f"`workbench test {folder}` shows how. Reinstall routine-workbench."
        raise HostFailure("not_passing", f"The bundled routine {routine.name} fails its own cases. {advice}")
    return routine


def _fingerprint(folder: Path) -> str:
    """A hash of all that a bundled version is built from. While it is the same, nothing is compiled again."""
    files = [*sorted(file for file in folder.rglob("*") if file.is_file()), *product_modules().values()]
    return digest(canonical([engine_identity(), esbuild.PACKAGES, *(digest(file.read_bytes()) for file in files)]))
