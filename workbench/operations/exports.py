"""Moving routines between stores."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from workbench.base.atomic_files import free_path, save
from workbench.base.documents import check_size, parse_json, read_text
from workbench.base.json_values import short
from workbench.base.sealed_files import Damaged
from workbench.errors import Refusal
from workbench.operations.activation import activate_in
from workbench.operations.catalog import list_routines
from workbench.operations.registry import operation
from workbench.operations.sources import check_source, source_warning
from workbench.operations.versions import active_routine, evaluation_of, keep_routine
from workbench.routines import activation
from workbench.routines.export import pack, unpack
from workbench.routines.routine import Routine
from workbench.workspace import Workspace

MAX_EXPORT_MB = 1024


class Exported(Struct):
    file: str
    routines: list[str]


class ImportedRoutine(Struct):
    name: str
    task: str
    version: str
    state: Literal["active", "failing", "stored"]
    reason: str | None = None  # why a passing version was only stored
    source_warning: str | None = None


class Imported(Struct):
    passed: bool  # every routine is active
    routines: list[ImportedRoutine]


@operation()
def export(space: Workspace, file: str | Path, *names: str, force: bool = False) -> Exported:
    """Write the active versions of `names`, or of all the project's own routines, without grants or history."""
    target = free_path(file, force, space.store.file)
    listed = {routine.name: routine for routine in list_routines(space, excluded=True).routines}
    chosen = list(dict.fromkeys(names))
    if not chosen:
        chosen = [one.name for one in listed.values() if one.version and not (one.received or one.bundled)]
    if not chosen:
        raise Refusal("not_found", "This project has no active routine to export. Push one first.")
    data = pack((active_routine(space, name), listed[name].paused) for name in chosen)
    check_size(len(data), MAX_EXPORT_MB, "The export")
    save(target, data, 0o600)
    return Exported(str(file), chosen)


@operation()
def import_routines(space: Workspace, file: str | Path) -> Imported:
    """Check the hashes and sources, evaluate each routine here, and activate those that pass and have free names."""
    document = parse_json(read_text(Path(file), "invalid_input", MAX_EXPORT_MB), "invalid_input", str(file))
    try:
        routines = unpack(document, str(file))
    except Damaged as damage:  # the user named this file, so it is bad input and not a failure of the host
        raise Refusal("invalid_input", damage.message) from None
    doubts = [_why_unproved(space, routine, str(file)) for routine, _ in routines]
    results = [
        _import_one(space, routine, paused, doubt) for (routine, paused), doubt in zip(routines, doubts, strict=True)
    ]
    return Imported(all(one.state == "active" for one in results), results)


def _why_unproved(space: Workspace, routine: Routine, file: str) -> str | None:
    """Why the routine's source is not proved. Raises Refusal if it is proved wrong."""
    doubt = check_source(space, routine)
    if doubt and doubt.mismatch:
        cause = f"In {file}, version {short(routine.version.id)} of {routine.name} shows a source, but {doubt.reason}."
        raise Refusal("invalid_input", f"{cause} Nothing was imported. Ask for the routine's folder, and push that.")
    return doubt.reason if doubt else None


def _import_one(space: Workspace, routine: Routine, paused: bool, doubt: str | None) -> ImportedRoutine:
    keep_routine(space, routine, doubt)
    project = space.project
    imported = ImportedRoutine(routine.name, routine.task.id, routine.version.id, "active")
    imported.source_warning = source_warning(space, routine.version.id)
    if not evaluation_of(space, routine).passed:
        imported.state = "failing"
        return imported
    try:
        with space.store.write() as connection:
            state = activation.state_of(connection, project.id, routine.name)
            if state.version != routine.version.id:
                activation.check_not_undone(connection, state, routine.version.id)
                activate_in(space, connection, routine, None, reason="imported")
                if paused:
                    state = activation.state_of(connection, project.id, routine.name)
                    activation.set_paused(connection, state, True, space.actor)
    except Refusal as refusal:
        imported.state = "stored"
        imported.reason = refusal.worded()
    return imported
