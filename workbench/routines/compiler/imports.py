"""Which files a routine may import, and the name, free of this machine's paths, that each has in a version."""

import os
from pathlib import Path

from workbench.routines.bundled import HELD_OUT, product_modules

MODULE_SUFFIXES = {".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"}
RULE = (
    "A routine may import TypeScript and JavaScript under its project's folder, JSON in its own folder (except the"
    " task), and packages installed in node_modules there. It has none of Node's modules."
)
TEXT_RULE = "Source sent as text cannot import files or packages. Submit it from a folder instead."


class Reach:
    """`root` is the project's folder, or None for source that came as text and may import nothing from the disk."""

    def __init__(self, folder: Path, root: Path | None) -> None:
        self.folder = folder
        self.rule = RULE if root else TEXT_RULE
        # Agents send their source as text, so text cannot import what is held out from them.
        self.modules = {name: file for name, file in product_modules().items() if root or not name.endswith(HELD_OUT)}
        self._homes = [folder, root] if root else []
        # node_modules may be a link, as in a workspace, but only to a folder of that name.
        linked = [(home / "node_modules").resolve() for home in self._homes]
        self._packages = [packages for packages in linked if packages.name == "node_modules" and packages.is_dir()]

    def readable(self) -> list[Path]:
        return [self.folder, *self._homes, *self._packages, *{file.parent for file in self.modules.values()}]

    def own_name(self, path: Path) -> str | None:
        """The name of one of the routine's own files."""
        if self.foreign_name(path) or not any(path.is_relative_to(home) for home in self._homes):
            return None
        name = os.path.relpath(path, self.folder)
        data = path.suffix == ".json" and path.is_relative_to(self.folder) and path.name != "task.json"
        return name if data or path.suffix in MODULE_SUFFIXES else None

    def foreign_name(self, path: Path) -> str | None:
        """The name of a product module, or of a file in a package."""
        for name, file in self.modules.items():
            if path == file:
                return f"workbench:{name}.ts"
        for home in [*(packages.parent for packages in self._packages if path.is_relative_to(packages)), *self._homes]:
            if path.is_relative_to(home) and "node_modules" in path.relative_to(home).parts:
                in_package = path.as_posix().rpartition("/node_modules/")[2]
                return f"node_modules/{in_package}" if path.suffix in {*MODULE_SUFFIXES, ".json", ""} else None
        return None
