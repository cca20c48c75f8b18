"""What the operator chooses about a run's residents."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self, cast, get_args

from resident.defaults import DEFAULT_MIN_USABLE, DEFAULT_TOKENS
from resident.minds.specs import AnySpec, MindLike, RoutineSpec, is_portable, mind_spec
from workbench.errors import Refusal

TransportMode = Literal["inprocess", "stdio", "loopback"]


@dataclass(frozen=True)
class Casting:
    """`everyone` plays each part that is open to recasting and that `minds` does not name."""

    minds: Mapping[str, AnySpec] = field(default_factory=dict)
    everyone: AnySpec | None = None
    transport: TransportMode = "inprocess"
    token_budget: int = DEFAULT_TOKENS
    keep_replies: bool = False
    fork_at: int | str | None = None  # the step or mark until which the episode's own minds play
    min_usable: float = DEFAULT_MIN_USABLE

    @classmethod
    def of(
        cls,
        model: str | None,
        minds: Mapping[str, MindLike],
        transport: str,
        token_budget: int,
        keep_replies: bool = False,
        min_usable: float = DEFAULT_MIN_USABLE,
    ) -> Self:
        """In `minds`, the name * stands for everyone. Raises Refusal."""
        if transport not in get_args(TransportMode):
            raise Refusal("invalid_input", f"The transport mode is one of {', '.join(get_args(TransportMode))}.")
        if model is not None and "*" in minds:
            raise Refusal("invalid_input", "--model and --mind '*=...' both cast every part. Give one of them.")
        if token_budget < 1:
            raise Refusal("invalid_input", "A token budget is at least 1.")
        if not 0 <= min_usable <= 1:
            raise Refusal("invalid_input", "The least share of usable turns is a number from 0 to 1, such as 0.9.")
        specs = {name: mind_spec(mind) for name, mind in minds.items()}
        if transport != "inprocess" and not all(map(is_portable, specs.values())):
            message = "A function cannot be sent to a resident's own process. Name it as python:FILE.py:FUNCTION."
            raise Refusal("invalid_input", message)
        everyone = specs.pop("*", None) if model is None else mind_spec(f"model:{model}")
        return cls(specs, everyone, cast("TransportMode", transport), token_budget, keep_replies, None, min_usable)

    @property
    def specs(self) -> list[AnySpec]:
        return [*self.minds.values(), *filter(None, [self.everyone])]

    @property
    def routines(self) -> list[str]:
        return [spec.name for spec in self.specs if isinstance(spec, RoutineSpec)]
