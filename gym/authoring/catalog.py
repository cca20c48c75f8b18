"""The episodes that can be played."""

from msgspec import Struct

from workbench import Workbench
from workbench.operations.authoring import active_routine
from workbench.routines.folders import task_file
from workbench.routines.freezing import read_task
from workbench.routines.offers import bundled_routines


class Episode(Struct):
    name: str
    description: str
    bundled: bool


def episodes(bench: Workbench) -> list[Episode]:
    """It changes nothing, and makes no store."""
    bundled = bundled_routines()
    contracts = {name: read_task(task_file(folder)).contract for name, folder in bundled.items()}
    for listed in bench.list().routines if bench.existing_project() else ():
        if listed.version:
            contracts[listed.name] = active_routine(bench, listed.name).contract
    return [
        Episode(name, contract.description, name in bundled)
        for name, contract in sorted(contracts.items())
        if any(capability.startswith("gym.") for capability in contract.capabilities)
    ]
