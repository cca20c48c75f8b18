"""A batch's process as it was before any mind ran. Each member starts from it, so none sees what another left."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.metadata import packages_distributions
from pathlib import Path

_INSTALLED = {"site-packages", "dist-packages"}
_STANDARD = Path(sysconfig.get_path("stdlib"))


class Baseline:
    def __init__(self, mind_modules: Iterable[str]) -> None:
        """`mind_modules` are those that minds name, as in python:MODULE:FUNCTION."""
        self._own = _with_siblings({_package(name) for name in mind_modules})
        self._kept = {_package(name) for name in sys.modules}
        self._path, self._environment, self._folder = list(sys.path), dict(os.environ), Path.cwd()

    def restore(self) -> None:
        """Forget the minds' modules, so that they are imported again. Libraries stay, since many cannot load twice."""
        packages: dict[str, list[str]] = {}
        for name in list(sys.modules):
            if _package(name) not in self._kept:
                packages.setdefault(_package(name), []).append(name)
        for package, names in packages.items():
            if package not in self._own and _is_library(names):
                self._kept.add(package)
                continue
            for name in names:
                if not _is_compiled(name):
                    del sys.modules[name]
        sys.path[:] = self._path
        os.chdir(self._folder)
        if os.environ != self._environment:
            os.environ.clear()
            os.environ.update(self._environment)


def _package(module: str) -> str:
    return module.partition(".")[0]


def _with_siblings(packages: set[str]) -> set[str]:
    """With the other packages that were installed from the same distributions."""
    if not packages:
        return packages
    sources = packages_distributions()
    own = {source for package in packages for source in sources.get(package, [])}
    return packages | {package for package, found in sources.items() if own.intersection(found)}


def _file(module: str) -> str:
    return getattr(getattr(sys.modules[module], "__spec__", None), "origin", None) or ""


def _is_compiled(module: str) -> bool:
    return _file(module).endswith(tuple(EXTENSION_SUFFIXES))


def _is_library(modules: list[str]) -> bool:
    """Whether one package's `modules` are Python's own, installed, or partly compiled."""
    if _package(modules[0]) in sys.stdlib_module_names or any(map(_is_compiled, modules)):
        return True
    files = [Path(file) for file in map(_file, modules) if file]
    return any(_INSTALLED.intersection(file.parts) or file.is_relative_to(_STANDARD) for file in files)
