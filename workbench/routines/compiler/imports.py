"""Which files a routine may import, and the name that each has in a version. No name holds a local path."""

import os
from pathlib import Path

from workbench.routines.bundled import HELD_OUT, product_modules

MODULE_SUFFIXES = {".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"}
RULE = (
    "A routine may import TypeScript and JavaScript under its project's folder, JSON in its own folder (except the"
    " task), and packages installed in node_modules there. It has none of Node's modules."
)
TEXT_RULE = "Source sent as text cannot import files or packages. Submit it from a folder instead."


class ImportScope:
    """The files that the source in `folder` may import.

    `root` is the project's folder. It is None for source that came as text, which may import nothing from the disk.
    """

    def __init__(self, folder: Path, root: Path | None) -> None:
        self.folder = folder
        self.rule = RULE if root else TEXT_RULE
        # Agents send their source as text, so text cannot import what is held out from them.
        self.modules = {name: file for name, file in product_modules().items() if root or not name.endswith(HELD_OUT)}
        self._folders = [folder, root] if root else []
        # node_modules may be a link, as in a workspace, but only to a folder of that name.
        linked = [(folder / "node_modules").resolve() for folder in self._folders]
        self._packages = [packages for packages in linked if packages.name == "node_modules" and packages.is_dir()]

    def readable(self) -> list[Path]:
        """The folders that esbuild may read."""
        return [self.folder, *self._folders, *self._packages, *{file.parent for file in self.modules.values()}]

    def own_name(self, path: Path) -> str | None:
        """The name of one of the routine's own files. None for any other path."""
        if self.foreign_name(path) or not any(path.is_relative_to(folder) for folder in self._folders):
            return None
        name = os.path.relpath(path, self.folder)
        data = path.suffix == ".json" and path.is_relative_to(self.folder) and path.name != "task.json"
        return name if data or path.suffix in MODULE_SUFFIXES else None

    def foreign_name(self, path: Path) -> str | None:
        """The name of a product module, or of a file in a package. None for any other path."""
        for name, file in self.modules.items():
            if path == file:
                return f"workbench:{name}.ts"
        around_packages = [packages.parent for packages in self._packages if path.is_relative_to(packages)]
        for folder in [*around_packages, *self._folders]:
            if path.is_relative_to(folder) and "node_modules" in path.relative_to(folder).parts:
                in_package = path.as_posix().rpartition("/node_modules/")[2]
                return f"node_modules/{in_package}" if path.suffix in {*MODULE_SUFFIXES, ".json", ""} else None
        return None
