"""A mind as plain data, which can be kept in a file or sent to another process. A label is public: it holds no path."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from engine.protocol.messages import Wire, describe
from resident.decisions import Mind, Reply
from resident.minds.function import FunctionMind
from resident.minds.process import ProcessMind
from resident.minds.replies import RecalledMind, Replies
from resident.minds.routine import RoutineMind, ScriptMind
from resident.pinned_routines import PinnedRoutines
from workbench.base.documents import read_document
from workbench.errors import Refusal

FORMS = "routine:NAME, script:FILE, python:FILE.py:FUNCTION, process:COMMAND, model:ID or file:MIND.yaml"
_TAKES_NO_VALUE = re.compile("-[uBIS]|--[^=]+=.*")  # the first are Python's
SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".lua", ".jl", ".jar"}
Text = Annotated[str, Field(min_length=1)]
Timeout = Annotated[float, Field(gt=0, le=86_400)]


class _Spec(Wire):
    format: Literal[1] = 1
    # Labels sets it, where different minds would have one label.
    number: Annotated[int, Field(ge=1, exclude_if=lambda number: number == 1)] = 1

    @property
    def label(self) -> str:
        return self._name() if self.number == 1 else f"{self._name()}#{self.number}"

    def _name(self) -> str:
        raise NotImplementedError


class ScriptSpec(_Spec):
    kind: Literal["script"] = "script"
    steps: list[Reply]

    def _name(self) -> str:
        return "script"

    def build(self, pinned_routines: PinnedRoutines) -> Mind:
        return ScriptMind(self.steps)


class RoutineSpec(_Spec):
    kind: Literal["routine"] = "routine"
    name: Text

    def _name(self) -> str:
        return f"routine:{self.name}"

    def build(self, pinned_routines: PinnedRoutines) -> Mind:
        return RoutineMind(pinned_routines, self.name)


class PythonSpec(_Spec):
    kind: Literal["python"] = "python"
    target: Text | Callable[..., Any]  # FILE.py:FUNCTION, MODULE:FUNCTION, or the function itself

    def _name(self) -> str:
        if not isinstance(self.target, str):
            return f"python:{getattr(self.target, '__name__', 'object')}"
        return f"python:{Path(self.target).name}"

    def build(self, pinned_routines: PinnedRoutines) -> Mind:
        return FunctionMind(self.target)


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

    def build(self, pinned_routines: PinnedRoutines) -> Mind:
        return ProcessMind(self.command, self.timeout_s)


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

    def build(self, pinned_routines: PinnedRoutines, replies: Replies | None = None) -> Mind:
        if replies and replies.recall:
            return RecalledMind(replies, self.model, pinned_routines.emit)
        from resident.minds.model import ModelMind

        return ModelMind(self, pinned_routines.emit, replies)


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
    return spec.build(pinned_routines, replies) if isinstance(spec, ModelSpec) else spec.build(pinned_routines)


def is_portable(spec: AnySpec) -> bool:
    """Whether it can be written down, for a file or for another process."""
    return not (isinstance(spec, PythonSpec) and callable(spec.target))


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
