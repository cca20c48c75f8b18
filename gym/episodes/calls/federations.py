"""The calls for an episode that has a federation of towns instead of one town."""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from engine.protocol.messages import Name, Wire
from engine.protocol.plan import Plan
from gym.episodes.calls.branches import Named
from gym.episodes.calls.registry import capability
from gym.episodes.calls.towns import Nothing
from gym.episodes.events import Planned
from gym.episodes.state import EpisodeState
from resident.hearth.folder import read_state
from workbench.errors import CapabilityError

if TYPE_CHECKING:
    from gym.towns.federation import Federation

MAX_TOWNS = 4


class FederatedTown(Wire):
    plan: Plan
    hub: Name
    later: bool = False  # it is in the directory, but does not exist until gym.start-town


class FederationPlan(Wire):
    towns: Annotated[list[FederatedTown], Field(min_length=2, max_length=MAX_TOWNS)]

    @model_validator(mode="after")
    def _can_be_travelled(self) -> Self:
        if len({town.plan.name for town in self.towns}) < len(self.towns):
            raise ValueError("each town needs a name of its own")
        if any(town.hub not in town.plan.place_names() or town.hub in town.plan.access for town in self.towns):
            raise ValueError("a town's hub is one of its places, and is under nobody's control")
        if self.towns[0].later:
            raise ValueError("residents begin in the first town, so it cannot start later")
        return self


def _federation(state: EpisodeState) -> "Federation":
    if not state.federation:
        raise CapabilityError("no_town", "There is no federation. Call gym.federation first.")
    return state.federation


async def _start(network: "Federation", name: str) -> None:
    network.run.emit(Planned.of(*network.towns[name]))
    await network.start(name)


@capability("gym.federation")
async def federation(state: EpisodeState, given: FederationPlan) -> object:
    from gym.towns.federation import Federation

    state.check_is_empty()
    towns = {town.plan.name: (town.plan, town.hub) for town in given.towns}
    state.federation = Federation(state.run, towns, state.residents.wake)
    await state.federation.open()
    for town in given.towns:
        if not town.later:
            await _start(state.federation, town.plan.name)
    return {}


@capability("gym.start-town")
async def start_town(state: EpisodeState, given: Named) -> object:
    network = _federation(state)
    if given.name not in network.towns or network.nodes[given.name].world:
        raise CapabilityError(
            "invalid_input", f"No town named {given.name!r} is waiting to start. Mark one as `later`."
        )
    await _start(network, given.name)
    for handle in state.residents.values():
        if read_state(handle.hosting.hearth)[0].journey:
            state.residents.follow(handle, await handle.resume())
            state.residents.wake(handle.name)  # a return may have become due during the journey
    return {}


@capability("gym.travels")
async def travels(state: EpisodeState, given: Nothing) -> object:
    return _federation(state).counts()
