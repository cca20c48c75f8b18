"""Turning what an operator writes into a mind's spec, and giving each mind a label."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny, ValidationError

from engine.protocol.messages import describe
from resident.decisions import Mind
from resident.minds import mind_forms
from resident.minds.base import KINDS, MindContext, MindSpec
from resident.minds.programs import PythonSpec
from resident.minds.replies import Replies
from resident.pinned_routines import PinnedRoutines
from workbench.base.documents import read_document
from workbench.base.packages import modules_of
from workbench.errors import Refusal

MindLike = MindSpec | str | Mapping[str, Any] | Callable[..., Any]


def mind_spec(given: MindLike) -> MindSpec:
    """`given` is `KIND:...`, a mapping with `kind`, a function, or a spec. Raises Refusal."""
    try:
        if callable(given):
            return PythonSpec(target=given)
        if not isinstance(given, str):
            return _from_fields(given)
        kind, _, text = given.partition(":")
        if kind == "file":
            return _from_fields(read_document(Path(text), "invalid_input", 4))
        return _spec_class(kind).from_text(text)
    except ValueError as error:
        problem = describe(error) if isinstance(error, ValidationError) else str(error)
        raise Refusal("invalid_input", f"That is not a mind ({problem}). Write {mind_forms()}.") from None


def _from_fields(given: object) -> MindSpec:
    if isinstance(given, MindSpec):
        return given
    if not isinstance(given, Mapping) or "kind" not in given:
        raise ValueError("it must be a mapping with `kind`")
    return _spec_class(str(given["kind"])).model_validate(dict(given))


def _spec_class(kind: str) -> type[MindSpec]:
    if kind not in KINDS:
        modules_of("resident.minds")
    if kind not in KINDS:
        raise ValueError(f"there is no kind named {kind[:40]!r}")
    return KINDS[kind]


# A spec of any kind. As a field of a pydantic model, it is read and written with its own kind's fields.
AnySpec = Annotated[SerializeAsAny[MindSpec], BeforeValidator(_from_fields)]


class Labels:
    """Gives each of the operator's minds its own label. The second mind with the same name gets the suffix #2."""

    def __init__(self, known: Iterable[MindSpec] = ()) -> None:
        self._minds: dict[str, MindSpec | None] = {"script": None}  # reserved for an episode's own scripts
        self._minds |= {spec.label: spec for spec in known}

    def add(self, spec: MindSpec) -> MindSpec:
        numbered = spec.model_copy(update={"number": 1})
        while self._minds.setdefault(numbered.label, numbered) != numbered:
            numbered = spec.model_copy(update={"number": numbered.number + 1})
        return numbered


def build_mind(spec: MindSpec, pinned_routines: PinnedRoutines, replies: Replies | None) -> Mind:
    return spec.build(MindContext(pinned_routines, replies))
