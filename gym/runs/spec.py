"""The immutable definition of a run."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from pathlib import Path
from types import MappingProxyType
from typing import Generic, TypeVar, get_args

from pydantic import TypeAdapter, ValidationError

from engine.protocol.messages import Name
from engine.protocol.plan import Plan
from gym.kernel.events import TAG, Catalog, DefinitionError
from gym.participants.agent import Runtime
from gym.runs.events import CORE_EVENTS
from gym.runs.folders import RUNS
from gym.runs.society import Society
from gym.towns.town import Transport

T = TypeVar("T")


def commons() -> Plan:
    """The default town, which has one place."""
    return Plan(places=["Commons"], capabilities=["conversations", "letters"])


@dataclass(frozen=True)
class Cluster:
    """Where a run happens: the folder for its ledger, and its town's plan. With `plan=None`, no town is opened."""

    runs: str | Path = RUNS
    plan: Plan | None = field(default_factory=commons)
    transport: Transport = "inprocess"


@dataclass(frozen=True)
class RunSpec(Generic[T]):
    """A program, with its events, agents and cluster. Raises DefinitionError if they are not valid."""

    id: str
    program: Callable[[Society], Awaitable[T]]
    events: Sequence[Catalog] = ()
    agents: Mapping[str, Runtime] = field(default_factory=dict)
    cluster: Cluster = field(default_factory=Cluster)
    routines: Mapping[str, str] = field(default_factory=dict)  # pinned versions by name, for the manifest
    max_steps: int = 100_000  # at one instant

    def __post_init__(self) -> None:
        object.__setattr__(self, "events", (self.events,) if isinstance(self.events, Catalog) else tuple(self.events))
        for name in "agents", "routines":
            object.__setattr__(self, name, MappingProxyType(dict(getattr(self, name))))
        if not TAG.fullmatch(self.id):
            raise DefinitionError(f"{self.id!r} is not a spec's ID. Write it as namespace.name/v1.")
        if self.cluster.transport not in get_args(Transport):
            raise DefinitionError(f"A cluster's transport is one of {', '.join(get_args(Transport))}.")
        if self.agents:
            self._check_agents()
        _ = self.catalog  # merging finds a tag that is used twice

    def _check_agents(self) -> None:
        places = self.cluster.plan.place_names() if self.cluster.plan else []
        names = TypeAdapter[str](Name)
        for name, runtime in self.agents.items():
            try:
                names.validate_python(name)
            except ValidationError:
                raise DefinitionError(f"{name!r} cannot name an agent. Use up to 80 printable characters.") from None
            if not isinstance(runtime, Runtime):
                raise DefinitionError(
                    f"The agent {name} needs a runtime: InProcess(...), Process(...) or Outside(...)."
                )
            if not places or runtime.at not in (None, *places):
                raise DefinitionError(f"The agent {name} has no place to start at. Check the cluster's plan.")

    @property
    def own_events(self) -> Catalog:
        return reduce(or_, self.events, Catalog())

    @property
    def catalog(self) -> Catalog:
        return CORE_EVENTS | self.own_events
