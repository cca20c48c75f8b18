"""A mind as plain data, which can be kept in a file or sent to another process. A label is public: it holds no path."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from engine.protocol.messages import Wire, describe
from resident.decisions import Mind, Reply
from resident.minds.function import FunctionMind
from resident.minds.process import ProcessMind
from resident.minds.replies import RecalledMind, Replies
from resident.minds.routine import RoutineMind, ScriptMind
from resident.pinned_routines import PinnedRoutines
from workbench.base.documents import read_document
from workbench.base.redaction import credentials_in, redacted
from workbench.errors import Refusal

FORMS = "routine:NAME, script:FILE, python:FILE.py:FUNCTION, process:COMMAND, model:ID or file:MIND.yaml"
_TAKES_NO_VALUE = re.compile("-[uBIS]|--[^=]+=.*")  # the first are Python's
SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".lua", ".jl", ".jar"}
Text = Annotated[str, Field(min_length=1)]
Timeout = Annotated[float, Field(gt=0, le=86_400)]


@dataclass(frozen=True)
class MindContext:
    """What a host offers to the mind that it builds."""

    pinned_routines: PinnedRoutines
    replies: Replies | None = None


class _Spec(Wire):
    format: Literal[1] = 1
    # Labels sets it, where different minds would have one label.
    number: Annotated[int, Field(ge=1, exclude_if=lambda number: number == 1)] = 1

    @property
    def label(self) -> str:
        return self._name() if self.number == 1 else f"{self._name()}#{self.number}"

    def _name(self) -> str:
        raise NotImplementedError

    def build(self, context: MindContext) -> Mind:
        """Raises Refusal if the mind cannot work on this machine."""
        raise NotImplementedError

    def powers(self) -> list[str]:
        """What the mind does outside the sandbox, without secrets. A file that names any power needs --trust."""
        return [f"runs {self.label}"]

    def masked(self) -> Self:
        """A copy to show. It equals the spec if the spec holds nothing that looks like a key or a password."""
        return self

    @property
    def is_portable(self) -> bool:
        """Whether the spec can be written down, for a file or for another process."""
        return True

    @property
    def needs_host_files(self) -> bool:
        """Whether the mind can enter a container only in a bundle."""
        return False

    def routines(self) -> list[str]:
        """The routines to pin."""
        return []

    def models(self) -> list[str]:
        """The models whose tokens are counted and priced."""
        return []

    def files(self, root: Path) -> list[str]:
        """The files to put in a bundle. A relative path starts at `root`."""
        return []

    def relocated(self, places: Mapping[str, str]) -> Self:
        """A copy that uses the bundle's files. `places` gives the new path of each of `files`."""
        return self

    def modules(self) -> list[str]:
        """The installed Python modules that the mind runs. A bundle holds their digests, to notice a change."""
        return []

    def variables(self) -> list[str]:
        """The environment variables to pass into a container."""
        return []

    def endpoint(self) -> str | None:
        """The URL that the mind calls. A container has a network only if a mind has one."""
        return None


class ScriptSpec(_Spec):
    kind: Literal["script"] = "script"
    steps: list[Reply]

    def _name(self) -> str:
        return "script"

    def build(self, context: MindContext) -> Mind:
        return ScriptMind(self.steps)

    def powers(self) -> list[str]:
        return []


class RoutineSpec(_Spec):
    kind: Literal["routine"] = "routine"
    name: Text

    def _name(self) -> str:
        return f"routine:{self.name}"

    def build(self, context: MindContext) -> Mind:
        return RoutineMind(context.pinned_routines, self.name)

    def powers(self) -> list[str]:
        return []

    def routines(self) -> list[str]:
        return [self.name]


class PythonSpec(_Spec):
    kind: Literal["python"] = "python"
    target: Text | Callable[..., Any]  # FILE.py:FUNCTION, MODULE:FUNCTION, or the function itself

    def _name(self) -> str:
        if not isinstance(self.target, str):
            return f"python:{getattr(self.target, '__name__', 'object')}"
        return f"python:{Path(self.target).name}"

    def build(self, context: MindContext) -> Mind:
        return FunctionMind(self.target)

    def powers(self) -> list[str]:
        return [f"runs python:{self.target}" if self.is_portable else f"runs {self.label}"]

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


class ProcessSpec(_Spec):
    kind: Literal["process"] = "process"
    command: Annotated[list[str], Field(min_length=1)]
    timeout_s: Timeout = 120

    def _name(self) -> str:
        """The script's name, or else the program's. Any other argument may be a secret."""
        words = takewhile(lambda word: not word.startswith("-") or _TAKES_NO_VALUE.fullmatch(word), self.command)
        files = [Path(word) for word in words if not word.startswith("-") and "://" not in word]
        scripts = (file for file in files if file.suffix in SCRIPTS and re.fullmatch(r"[\w.-]+", file.name))
        return f"process:{next(scripts, Path(self.command[0])).name}"

    def build(self, context: MindContext) -> Mind:
        return ProcessMind(self.command, self.timeout_s)

    def powers(self) -> list[str]:
        return [f"runs {shlex.join(self.masked().command)}"]

    def masked(self) -> Self:
        # A value such as "$TOKEN" in a shell's script only names a variable.
        secrets = {found for found in credentials_in(self.command) if not found.lstrip("\"'").startswith("$")}
        return self.model_copy(update={"command": [redacted(word, secrets) for word in self.command]})

    @property
    def needs_host_files(self) -> bool:
        return True

    def files(self, root: Path) -> list[str]:
        """Only scripts: any other argument may be a log that the mind writes, or a secret."""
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


class ModelSpec(_Spec):
    """With a `base_url` of its own, it sends no key but the one in the variable that `key_env` names."""

    kind: Literal["model"] = "model"
    model: Text
    base_url: Annotated[str, Field(pattern="^https?://")] | None = None
    key_env: Text | None = None
    sampling: dict[str, Any] = Field(default_factory=dict)  # added to each request as it is
    send_seed: bool = False
    prompt: str = ""  # follows the instructions on how to answer
    timeout_s: Timeout = 120
    retries: Annotated[int, Field(ge=0, le=10)] = 3

    def _name(self) -> str:
        return f"model:{self.model}"

    def build(self, context: MindContext) -> Mind:
        replies, emit = context.replies, context.pinned_routines.emit
        if replies and replies.recall:
            return RecalledMind(replies, self.model, emit)
        from resident.minds.model import ModelMind

        return ModelMind(self, emit, replies)

    def powers(self) -> list[str]:
        key = f" with the key in {self.key_env}" if self.key_env else ""
        return [f"calls {self.model} at {self.masked().base_url or 'OPENAI_BASE_URL'}{key}"]

    def masked(self) -> Self:
        if not self.base_url:
            return self
        # The path often names a model or an account, which would be taken for a key.
        without_path = re.sub(r"^(\w+://[^/?#]*)[^?#]*", r"\1", self.base_url)
        return self.model_copy(update={"base_url": redacted(self.base_url, credentials_in([without_path]))})

    def models(self) -> list[str]:
        return [self.model]

    def variables(self) -> list[str]:
        if self.base_url:
            return [self.key_env] if self.key_env else []
        return ["OPENAI_BASE_URL", self.key_env or "OPENAI_API_KEY"]

    def endpoint(self) -> str:
        return self.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"


AnySpec = ScriptSpec | RoutineSpec | PythonSpec | ProcessSpec | ModelSpec
MindSpec = Annotated[AnySpec, Field(discriminator="kind")]
MindLike = AnySpec | str | Mapping[str, Any] | Callable[..., Any]
_SPEC: TypeAdapter[MindSpec] = TypeAdapter(MindSpec, config=ConfigDict(defer_build=True))


class Labels:
    """Gives each of the operator's minds a label that no different mind has: the second of a name ends in #2."""

    def __init__(self, known: Iterable[AnySpec] = ()) -> None:
        self._minds: dict[str, AnySpec | None] = {"script": None}  # that one is for an episode's own scripts
        self._minds |= {spec.label: spec for spec in known}

    def add(self, spec: AnySpec) -> AnySpec:
        numbered = spec.model_copy(update={"number": 1})
        while self._minds.setdefault(numbered.label, numbered) != numbered:
            numbered = spec.model_copy(update={"number": numbered.number + 1})
        return numbered


def build_mind(spec: AnySpec, pinned_routines: PinnedRoutines, replies: Replies | None) -> Mind:
    return spec.build(MindContext(pinned_routines, replies))


def is_portable(spec: AnySpec) -> bool:
    return spec.is_portable


def mind_spec(given: MindLike) -> AnySpec:
    """Raises Refusal."""
    if isinstance(given, AnySpec):
        return given
    try:
        if callable(given):
            return PythonSpec(target=given)
        return _SPEC.validate_python(_spelt_out(given) if isinstance(given, str) else dict(given))
    except ValueError as error:
        problem = describe(error) if isinstance(error, ValidationError) else str(error)
        raise Refusal("invalid_input", f"That is not a mind ({problem}). Write {FORMS}.") from None


def _spelt_out(text: str) -> Any:
    kind, _, rest = text.partition(":")
    match kind:
        case "file":
            return read_document(Path(rest), "invalid_input", 4)
        case "script":
            return {"kind": kind, "steps": read_document(Path(rest), "invalid_input", 4)}
        case "process":
            return {"kind": kind, "command": shlex.split(rest)}
        case "routine" | "python" | "model":
            return {"kind": kind, {"routine": "name", "python": "target", "model": "model"}[kind]: rest}
    raise ValueError(f"there is no kind named {kind[:40]!r}")
