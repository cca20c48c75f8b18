"""The evidence of how each resident was cast and hosted."""

import resident.events
from engine.protocol.events import Operational, Story
from gym.kernel.catalog import Catalog


class Cast(Operational):
    tag = "resident.cast/v1"
    resident: str
    mind: str
    open: bool  # whether the episode lets the operator recast the part
    recast: bool


class HostStarted(Operational):
    tag = "resident.host-started/v1"
    resident: str
    own_process: bool


class Restarted(Story):
    tag = "resident.restarted/v1"
    resident: str

    def sentence(self) -> str:
        return f"{self.resident}'s host stops, and another starts from the hearth."


EVENTS = Catalog(*resident.events.EVENTS, Cast, HostStarted, Restarted)
