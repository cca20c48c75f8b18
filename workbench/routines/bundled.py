"""What higher packages offer through the `routine_workbench.bundles` entry point."""

from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

HELD_OUT = "-held-out"  # ends the name of an episode or a module that agents must not see


@cache
def _packages() -> list[Path]:
    specs = (find_spec(entry.value) for entry in entry_points(group="routine_workbench.bundles"))
    return sorted(Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin)


def product_modules() -> dict[str, Path]:
    """TypeScript modules that any routine may import by name."""
    files = (file for package in _packages() for file in sorted(package.glob("modules/*.ts")))
    return {file.stem: file for file in files if not file.name.endswith(".d.ts")}


def bundled_routines() -> dict[str, Path]:
    """Routine folders, each named after its routine."""
    return {
        file.parent.name: file.parent
        for package in _packages()
        for file in sorted(package.glob("routines/*/routine.ts"))
    }
