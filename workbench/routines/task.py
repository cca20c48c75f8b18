"""A task: the frozen contract and cases that every version of a routine must satisfy."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from sandboxes.program import Limits
from sandboxes.schemas import Schema
from sandboxes.validation import BadSchema
from workbench.base.json_values import SAFE_INTEGER, canonical, decode, digest, json_path
from workbench.errors import reporting_lost_workers
from workbench.fixtures.calls import Call, Mode

DEFAULT_LIMITS = Limits()
Kind = Literal["routine", "episode", "mind", "effector"]
Origin = Literal["user", "interpretation", "recorded"]
Status = Literal["completed", "not_applicable", "needs_agent", "failed"]
Side = Literal["input", "output"]


class _Part(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A part of a task. Defaults are left out of the stored form, so stating one does not change the ID."""


class Contract(_Part):
    name: str
    description: str
    input_schema: dict[str, Any] | bool
    output_schema: dict[str, Any] | bool
    capabilities: list[str] = []
    uses: list[str] = []
    limits: Limits = DEFAULT_LIMITS
    min_mutation_score: Annotated[float, Meta(ge=0, le=1)] = 0.0
    kind: Kind = "routine"


def kind_of(contract: Contract) -> Kind:
    """What a routine is for. If the contract does not say (format 1 never does), its capabilities decide."""
    if contract.kind != "routine":
        return contract.kind
    providers = {name.partition(".")[0] for name in contract.capabilities}
    if "gym" in providers:
        return "episode"
    return "effector" if "world" in providers else "routine"


class Expected(_Part):
    status: Status = "completed"
    output: Any = UNSET
    reason: str | UnsetType = UNSET
    context: Any = None
    code: str | UnsetType = UNSET
    message: str | UnsetType = UNSET


class Case(_Part, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=500)]
    input: Any
    calls: list[Call] = []
    expected: Expected
    origin: Origin = "user"
    expected_by: Literal["draft"] | None = None  # the expectation is only what a draft happened to give
    withheld: bool = False
    now: str | None = None
    seed: Annotated[int, Meta(ge=0, le=SAFE_INTEGER)] = 0


class Requirements(_Part, kw_only=True):
    """A task file's content."""

    contract: Contract
    evaluation: Mode = "exact_calls"
    cases: list[Case]
    format: Literal[1, 2] = 1


class _Head(Struct):
    contract: Contract
    evaluation: Mode = "exact_calls"


class _Cases(Struct):
    cases: list[msgspec.Raw]


class Task:
    """The canonical bytes of checked requirements. Cases are decoded only when they are asked for."""

    def __init__(self, body: bytes, checked_id: str | None = None) -> None:
        head = msgspec.json.decode(body, type=_Head)
        self.id = checked_id or digest(body)
        self.body = body
        self.contract = head.contract
        self.name = head.contract.name
        self.mode = head.evaluation

    @cached_property
    def cases(self) -> list[Case]:
        return msgspec.json.decode(self.body, type=Requirements).cases

    @property
    def case_count(self) -> int:
        return len(msgspec.json.decode(self.body, type=_Cases).cases)

    def visible(self) -> "Task":
        """The task without its withheld cases: all that an author or an agent may learn from."""
        if not any(case.withheld for case in self.cases):
            return self
        document = decode(self.body)
        return Task(canonical(document | {"cases": [case for case in document["cases"] if not case.get("withheld")]}))

    def document(self) -> dict[str, Any]:
        """A copy to edit or to write out, with its keys in the order in which people write them."""
        document: dict[str, Any] = msgspec.to_builtins(msgspec.json.decode(self.body, type=Requirements))
        document.pop("format", None)  # it follows from the content
        limits = document["contract"].pop("limits", {})
        if changed := {key: value for key, value in limits.items() if value != getattr(DEFAULT_LIMITS, key)}:
            document["contract"]["limits"] = changed
        return document


class ContractSchema:
    """A contract's input or output schema, with messages that name the place of each problem."""

    def __init__(self, contract: Contract, side: Side) -> None:
        self._side = side
        self._schema = Schema(contract.input_schema if side == "input" else contract.output_schema)

    def fault(self) -> str | None:
        """What is wrong with the schema itself."""
        try:
            with reporting_lost_workers:
                self._schema.check_itself()
        except BadSchema as error:
            path, message = error.args
            return f"{json_path(f'contract.{self._side}_schema', path)} is not valid JSON Schema 2020-12: {message}"
        return None

    def problems(self, values: Sequence[Any]) -> Iterator[str | None]:
        """For each value, how it breaks the schema, or None if it fits."""
        with reporting_lost_workers:
            for problem in self._schema.problems(values):
                yield f"{json_path(self._side, problem[0])}: {problem[1]}" if problem else None
