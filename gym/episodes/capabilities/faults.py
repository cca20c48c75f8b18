"""Crashing a resident's host at a named point, and seeing what came of it."""

import msgspec

from engine.protocol.messages import Command
from engine.protocol.travel import Arrive
from gym.episodes.capabilities.registry import capability
from gym.episodes.capabilities.towns import Who
from gym.episodes.stage import Stage
from gym.residents.faults import Fault, Point
from resident.verbs import VERBS
from workbench.errors import CapabilityError

PATHS = {verb: kind.path for verb, kind in VERBS.items() if issubclass(kind, Command)} | {"arrive": Arrive.path}
MAX_ARMED = 100


class Crashing(Who):
    at: Point
    on: str | None = None


@capability("gym.crash")
async def crash(stage: Stage, given: Crashing) -> object:
    member = stage.resident(given.who)
    if given.on not in PATHS and (given.on is not None or given.at != "after-checkpoint"):
        raise CapabilityError("invalid_input", f"`on` must name a command. There are: {', '.join(PATHS)}.")
    if len(member.tripwire.armed) >= MAX_ARMED:
        raise CapabilityError("too_large", f"{given.who} has {MAX_ARMED} faults waiting. Let some happen first.")
    await member.arm(Fault(given.at, PATHS.get(given.on or "")))
    return {}


@capability("gym.history")
async def history(stage: Stage, given: Who) -> object:
    return msgspec.to_builtins(stage.journal.histories[stage.resident(given.who).name])
