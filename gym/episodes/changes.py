"""The changes that a fork can make. Each one's `apply` makes the change, and returns a description of it."""

from typing import Any

from msgspec import Struct

from engine.protocol.speech import Speak
from gym.episodes.calls.faults import LinkFault
from gym.episodes.state import EpisodeState
from resident.minds.base import MindSpec
from resident.minds.specs import mind_spec
from workbench.base.json_values import short

# The ID of the fault that a fork adds. An episode's own faults are numbered from 1.
LEASE = 0


class _Change(Struct, frozen=True, tag_field="change", tag=str.lower, forbid_unknown_fields=True):
    def minds(self) -> dict[str, MindSpec]:
        """The minds that the change casts, by resident."""
        return {}


class Say(_Change, frozen=True):
    """An actor says one more thing."""

    who: str
    text: str

    async def apply(self, state: EpisodeState) -> str:
        await state.actor(self.who).do(Speak(text=self.text))
        return f"{self.who} says “{self.text}”"


class Recast(_Change, frozen=True):
    """A resident continues with another mind. `mind` is anything that `play` takes in `minds`."""

    who: str
    mind: Any

    def minds(self) -> dict[str, MindSpec]:
        return {self.who: mind_spec(self.mind)}

    async def apply(self, state: EpisodeState) -> str:
        mind = mind_spec(self.mind)
        open_parts = [name for name, role in state.residents.roles.items() if role.is_open]
        names = open_parts if self.who == "*" and open_parts else [self.who]
        for name in names:
            await state.residents.recast(state.resident(name).name, mind)
        return "; ".join(f"{name}'s mind becomes {mind.label}" for name in names)


class Swap(_Change, frozen=True):
    """A pinned routine is replaced by the version that is active now."""

    routine: str

    async def apply(self, state: EpisodeState) -> str:
        return f"{self.routine} becomes version {short(state.pinned_routines.find(self.routine).version.id)}"


class Impair(_Change, frozen=True):
    """A link gets a fault for the rest of the run: disable, hold, delay=SPAN, jitter=SPAN or loss=RATE."""

    sender: str
    recipient: str
    fault: str

    async def apply(self, state: EpisodeState) -> str:
        kind, _, amount = self.fault.partition("=")
        given = {"from": self.sender, "to": self.recipient, kind: amount or "true"}
        state.town.links.impose(
            [(self.sender, self.recipient)], LinkFault.model_validate_strings(given).policies()[0], LEASE
        )
        return f"the link from {self.sender} to {self.recipient} gets the fault {self.fault}"


Change = Say | Recast | Swap | Impair
