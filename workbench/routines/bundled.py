"""What higher packages offer through the `routine_workbench.bundles` entry point.

A package may have `modules/NAME.ts`, `routines/NAME/`, and `families/NAME/` with a `story.ts` and routine folders.
"""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

HELD_OUT = "-held-out"  # ends the name of an episode or a module that agents must not see


@cache
def _packages() -> list[Path]:
    specs = (find_spec(entry.value) for entry in entry_points(group="routine_workbench.bundles"))
    return sorted(Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin)


def _files(pattern: str) -> list[Path]:
    return [file for package in _packages() for file in sorted(package.glob(pattern))]


@cache
def product_modules() -> Mapping[str, Path]:
    """TypeScript modules that any routine may import by name. A family's story is `family-NAME`."""
    modules = {file.stem: file for file in _files("modules/*.ts") if not file.name.endswith(".d.ts")}
    return modules | {f"family-{file.parent.name}": file for file in _files("families/*/story.ts")}


def bundled_routines() -> dict[str, Path]:
    """Routine folders, each named after its routine."""
    files = _files("routines/*/routine.ts") + _files("families/*/*/routine.ts")
    return {file.parent.name: file.parent for file in files}


def bundled_families() -> dict[str, Path]:
    """Each scenario family's folder, by the name of its training episode."""
    held_out = _files(f"families/*/*{HELD_OUT}/routine.ts")
    return {file.parent.name.removesuffix(HELD_OUT): file.parents[1] for file in held_out}
