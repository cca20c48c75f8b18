"""The episodes that can be played."""

from msgspec import Struct

from workbench import Workbench
from workbench.operations.versions import active_routine
from workbench.routines.bundled import bundled_routines
from workbench.routines.folder import task_file
from workbench.routines.task import kind_of
from workbench.routines.task_checks import read_task


class Episode(Struct):
    name: str
    description: str
    bundled: bool


def episodes(bench: Workbench) -> list[Episode]:
    """List the bundled episodes and the project's own. It changes nothing, and creates no store."""
    bundled = bundled_routines()
    contracts = {name: read_task(task_file(folder)).contract for name, folder in bundled.items()}
    if bench.existing_project():
        for listed in bench.list().routines:
            if listed.version:
                contracts[listed.name] = active_routine(bench, listed.name).contract
    return [
        Episode(name, contract.description, name in bundled)
        for name, contract in sorted(contracts.items())
        if kind_of(contract) == "episode"
    ]
