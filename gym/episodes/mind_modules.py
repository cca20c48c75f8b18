"""Importing Python minds again, so that runs in one process do not affect each other."""

import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

from resident.minds.base import MindSpec

_PRODUCT = {"gym", "resident", "engine", "workbench", "sandboxes"}
_PROGRAM = {"__main__", "__mp_main__"}
_INSTALLED = {"site-packages", "dist-packages"}
_STANDARD = Path(sysconfig.get_path("stdlib"))


class MindModules:
    """Tracks the modules to import again: the packages that the minds name, and all others that are not libraries.

    Libraries stay loaded, because many of them cannot be imported twice.
    """

    def __init__(self, minds: Iterable[MindSpec]) -> None:
        self._named = _with_siblings({_package(name) for spec in minds for name in spec.modules()})
        self._kept = _PRODUCT | _PROGRAM
        self._first_imports: dict[str, dict[str, ModuleType]] = {}  # by package
        self._loaded: list[MindSpec] = []
        self._path = list(sys.path)
        self._environment = dict(os.environ)
        self._folder = Path.cwd()

    def forget(self) -> None:
        """Unload the modules, and reset `sys.path`, the environment and the working folder to their first values."""
        self._remove()
        sys.path[:] = self._path
        os.chdir(self._folder)
        if os.environ != self._environment:
            os.environ.clear()
            os.environ.update(self._environment)

    def restore_first_imports(self) -> None:
        """Put each package back as this process first imported it."""
        self._remove()
        for modules in self._first_imports.values():
            sys.modules.update(modules)

    def note_loaded(self, minds: Iterable[MindSpec]) -> None:
        self._loaded += [spec for spec in minds if spec not in self._loaded]

    def have_loaded(self, minds: Iterable[MindSpec]) -> bool:
        return all(spec in self._loaded for spec in minds)

    def _remove(self) -> None:
        packages: dict[str, list[str]] = {}
        for name in list(sys.modules):
            if _package(name) not in self._kept:
                packages.setdefault(_package(name), []).append(name)
        for package, names in packages.items():
            if package not in self._named and _is_library(names):
                self._kept.add(package)
            else:
                removed = {name: sys.modules.pop(name) for name in names if not _is_compiled(name)}
                self._first_imports.setdefault(package, removed)


@contextmanager
def borrowed_modules(minds: list[MindSpec]) -> Iterator[MindModules | None]:
    """Track the minds' modules in the caller's own process, and put the first imports back afterwards.

    Yields None if no mind is loaded from a file.
    """
    if not any(spec.is_portable and spec.needs_host_files for spec in minds):
        yield None
        return
    modules = MindModules(minds)
    try:
        yield modules
    finally:
        modules.restore_first_imports()


def _package(module: str) -> str:
    return module.partition(".")[0]


def _with_siblings(packages: set[str]) -> set[str]:
    """Add the other packages that were installed from the same distributions."""
    if not packages:
        return packages
    from importlib.metadata import packages_distributions

    sources = packages_distributions()
    own = {source for package in packages for source in sources.get(package, [])}
    return packages | {package for package, found in sources.items() if own.intersection(found)}


def _file(module: str) -> str:
    spec = getattr(sys.modules[module], "__spec__", None)
    return getattr(spec, "origin", None) or ""


def _is_compiled(module: str) -> bool:
    return _file(module).endswith(tuple(EXTENSION_SUFFIXES))


def _is_library(modules: list[str]) -> bool:
    """Whether one package's `modules` are Python's own, installed, partly compiled, or made without a file."""
    if _package(modules[0]) in sys.stdlib_module_names or any(map(_is_compiled, modules)):
        return True
    if not any(getattr(sys.modules[name], "__spec__", None) for name in modules):
        return True
    files = [Path(file) for file in map(_file, modules) if file]
    return any(_INSTALLED.intersection(file.parts) or file.is_relative_to(_STANDARD) for file in files)
