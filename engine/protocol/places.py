"""A town's places and routes."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from engine.protocol.events import Story, listed
from engine.protocol.messages import Name, Wire


class Plan(Wire):
    """A route joins two places both ways. `places` is needed only for those on no route."""

    routes: list[Annotated[list[Name], Field(min_length=2, max_length=2)]] = Field(default_factory=list)
    places: list[Name] = Field(default_factory=list)

    @model_validator(mode="after")
    def _is_a_town(self) -> Self:
        if not (self.routes or self.places):
            raise ValueError("a town needs a place: give `routes` or `places`")
        if any(start == end for start, end in self.routes):
            raise ValueError("a route joins two different places")
        return self


class LaidOut(Story):
    tag = "town.laid-out/v1"
    places: list[str]
    routes: list[list[str]]

    def sentence(self) -> str:
        return f"The town is laid out: {listed(self.places)}."
