"""Exports, imports and backups."""

from collections.abc import Iterator

from workbench.base.json_values import short
from workbench.interfaces.cli.views.registry import count, view
from workbench.operations.exports import Exported, Imported
from workbench.operations.maintenance import BackedUp


@view.register
def _(result: Exported) -> Iterator[str]:
    yield f"Wrote {count(len(result.routines), 'routine')} to {result.file}, with every case and no grant."


@view.register
def _(result: Imported) -> Iterator[str]:
    for routine in result.routines:
        version = short(routine.version)
        yield (
            f"{routine.name}: version {version} "
            + {
                "active": "passes here, and is active.",
                "failing": f"fails here. `workbench evaluate {version}` shows how.",
                "stored": f"passes here, but awaits `workbench activate {version}`. {routine.reason}",
            }[routine.state]
        )
        if routine.source_warning:
            yield f"  {routine.source_warning}"


@view.register
def _(result: BackedUp) -> Iterator[str]:
    yield f"The store is copied to {result.file}. To use the copy, set WORKBENCH_STORE to it."
