"""Lets `Workbench` name every operation, and import each only when it is first used. A command needs few of them."""

from importlib import import_module
from typing import Any


class _Deferred:
    """An attribute path under `workbench`. On a class, it stands for the function at its end."""

    def __init__(self, *path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> "_Deferred":
        if name.startswith("_"):
            raise AttributeError(name)
        return _Deferred(*self._path, name)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        function = getattr(import_module(".".join(["workbench", *self._path[:-1]])), self._path[-1])
        setattr(owner, self._name, function)
        return function.__get__(instance, owner)


operations = _Deferred("operations")
