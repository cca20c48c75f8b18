"""What a town is made of, as its operator declares it."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from engine.protocol.access import Mode
from engine.protocol.events import Story, listed
from engine.protocol.messages import PAGE, Capability, Name, Seconds, Wire

MAX_STOOPS = 20  # at one place
Amount = Annotated[int, Field(ge=1, le=10**6)]
Needs = Annotated[dict[Name, Amount], Field(min_length=1, max_length=20)]


class Control(Wire):
    mode: Mode
    controller: Name


class PoolPlan(Wire):
    """A supply of one material. It starts full, and gains `refill` at the end of every `every_s` seconds."""

    place: Name
    material: Name
    capacity: Amount
    refill: Annotated[int, Field(ge=0, le=10**6)] = 0
    every_s: Seconds = 86_400


class StoopPlan(Wire):
    name: Name
    place: Name
    capacity: Annotated[int, Field(ge=1, le=PAGE)]


class Plan(Wire):
    """A town's layout. A route joins two places both ways. `places` is needed only for places on no route."""

    name: Name = "Town"
    capabilities: list[Capability] = Field(default=["letters", "sub-places"])
    routes: list[Annotated[list[Name], Field(min_length=2, max_length=2)]] = Field(default_factory=list)
    places: list[Name] = Field(default_factory=list)
    access: dict[Name, Control] = Field(default_factory=dict)
    pools: list[PoolPlan] = Field(default_factory=list, max_length=10_000)
    recipes: dict[Name, Needs] = Field(default_factory=dict, max_length=PAGE)
    stoops: list[StoopPlan] = Field(default_factory=list)

    def place_names(self) -> list[str]:
        return list(dict.fromkeys([*(name for route in self.routes for name in route), *self.places]))

    @model_validator(mode="after")
    def _is_a_town(self) -> Self:
        if not (self.routes or self.places):
            raise ValueError("a town needs a place: give `routes` or `places`")
        if any(start == end for start, end in self.routes):
            raise ValueError("a route joins two different places")
        named = {*self.access, *(pool.place for pool in self.pools), *(stoop.place for stoop in self.stoops)}
        if unknown := named.difference(self.place_names()):
            raise ValueError(f"the place {min(unknown)!r} is in neither `routes` nor `places`")
        needed = {material for needs in self.recipes.values() for material in needs}
        if unknown := needed - {pool.material for pool in self.pools}:
            raise ValueError(f"a recipe needs {min(unknown)!r}, which no pool holds")
        return self

    @model_validator(mode="after")
    def _repeats_nothing(self) -> Self:
        for what, most, names in [
            ("pool of", 1, [f"{pool.material!r} at {pool.place!r}" for pool in self.pools]),
            ("pools at", PAGE, [repr(pool.place) for pool in self.pools]),
            ("stoop named", 1, [repr(stoop.name) for stoop in self.stoops]),
            ("stoops at", MAX_STOOPS, [repr(stoop.place) for stoop in self.stoops]),
        ]:
            for name, times in Counter(names).most_common(1):
                if times > most:
                    raise ValueError(f"there can be at most {most} {what} {name}")
        return self

    @model_validator(mode="after")
    def _offers_what_it_uses(self) -> Self:
        used = {"access": self.access, "making": self.pools, "stoops": self.stoops}
        needed = set(self.capabilities) | {capability for capability, entries in used.items() if entries}
        if needed & {"making", "exchanges", "stoops"}:
            needed.add("objects")
        if missing := sorted(needed - set(self.capabilities)):
            raise ValueError(f"this town needs {', '.join(f'`{name}`' for name in missing)} among its `capabilities`")
        return self


class TownFile(Plan):
    format: Literal[1]


class LaidOut(Story):
    tag = "town.laid-out/v1"
    places: list[str]
    routes: list[list[str]]

    def sentence(self) -> str:
        return f"The town is laid out: {listed(self.places)}."
