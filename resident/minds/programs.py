"""The specs of the two minds that are the operator's own programs: a Python function, and a command."""

import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from resident.decisions import Mind
from resident.minds.base import MindContext, MindSpec, Text, Timeout
from resident.minds.function import FunctionMind
from resident.minds.process import ProcessMind

_TAKES_NO_VALUE = re.compile("-[uBIS]|--[^=]+=.*")  # -u, -B, -I and -S are Python's options
SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".lua", ".jl", ".jar"}


class PythonSpec(MindSpec):
    usage = "python:FILE.py:FUNCTION"

    kind: Literal["python"] = "python"
    target: Text | Callable[..., Any]  # FILE.py:FUNCTION, MODULE:FUNCTION, or the function itself

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(target=text)

    def base_label(self) -> str:
        if not isinstance(self.target, str):
            return f"python:{getattr(self.target, '__name__', 'object')}"
        return f"python:{Path(self.target).name}"

    def build(self, context: MindContext) -> Mind:
        return FunctionMind(self.target)

    def powers(self) -> list[str]:
        return [f"runs python:{self.target}" if self.is_portable else f"runs {self.label}"]

    def masked(self) -> Self:
        return self  # a target such as keys.token:decide holds no secret

    @property
    def is_portable(self) -> bool:
        return isinstance(self.target, str)

    @property
    def needs_host_files(self) -> bool:
        return True

    def files(self, root: Path) -> list[str]:
        return [self._source] if self._source.endswith(".py") else []

    def relocated(self, places: Mapping[str, str]) -> Self:
        if self._source not in places:
            return self
        return self.model_copy(update={"target": places[self._source] + str(self.target).removeprefix(self._source)})

    def modules(self) -> list[str]:
        return [self._source] if self._source and not self._source.endswith(".py") else []

    @property
    def _source(self) -> str:
        """The file or the module that holds the function."""
        return self.target.rpartition(":")[0] if isinstance(self.target, str) else ""


class ProcessSpec(MindSpec):
    usage = "process:COMMAND"

    kind: Literal["process"] = "process"
    command: Annotated[list[str], Field(min_length=1)]
    timeout_s: Timeout = 120

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(command=shlex.split(text))

    def base_label(self) -> str:
        """The script's name, or else the program's. Any other argument may be a secret."""
        words = takewhile(lambda word: not word.startswith("-") or _TAKES_NO_VALUE.fullmatch(word), self.command)
        files = [Path(word) for word in words if not word.startswith("-") and "://" not in word]
        scripts = (file for file in files if file.suffix in SCRIPTS and re.fullmatch(r"[\w.-]+", file.name))
        return f"process:{next(scripts, Path(self.command[0])).name}"

    def build(self, context: MindContext) -> Mind:
        return ProcessMind(self.command, self.timeout_s)

    def powers(self) -> list[str]:
        return [f"runs {shlex.join(self.masked().command)}"]

    @property
    def needs_host_files(self) -> bool:
        return True

    def files(self, root: Path) -> list[str]:
        """Only scripts are bundled: any other argument may be a log that the mind writes, or a secret."""
        program, *arguments = self.command
        scripts = []
        for word in arguments:
            with suppress(OSError):  # too long for a path
                if Path(word).suffix in SCRIPTS and (root / word).is_file():
                    scripts.append(word)
        if "/" in program:
            with suppress(OSError), (root / program).open("rb") as file:
                if file.read(2) == b"#!":
                    scripts.append(program)
        return scripts

    def relocated(self, places: Mapping[str, str]) -> Self:
        return self.model_copy(update={"command": [places.get(word, word) for word in self.command]})
