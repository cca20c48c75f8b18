"""Residents, whom the episode casts, wakes and watches but cannot drive."""

from typing import Annotated, Any, Self

import msgspec
from pydantic import Field, model_validator

from engine.protocol.messages import Name, Wire
from engine.protocol.speech import Speech
from gym.episodes.capabilities.actors import Arrival
from gym.episodes.capabilities.registry import Span, capability
from gym.episodes.capabilities.towns import Who
from gym.episodes.stage import Stage
from gym.kernel.durations import duration_ms
from gym.residents.household import Role
from resident.decisions import Continue
from resident.hearth.gifts import leave_gift
from resident.minds.specs import RoutineSpec, ScriptSpec
from resident.verbs import VERBS
from workbench.errors import CapabilityError, Refusal
from workbench.instants import instant_text


class Part(Arrival):
    # An episode is not trusted, so it can name no command, file or endpoint.
    mind: Annotated[str, Field(pattern="^routine:.")] | None = None
    script: list[Any] | None = None
    recast: bool = False
    plans: Continue | None = None
    rest: Span = "0s"

    @model_validator(mode="after")
    def _has_one_mind(self) -> Self:
        if (self.mind is None) == (self.script is None):
            raise ValueError("give either `mind` or `script`")
        return self


class Waking(Wire):
    who: list[Name]
    overlap: bool = False


class Gift(Who):
    name: str
    text: str


class Interlude(Who):
    during: Name
    verb: str
    input: dict[str, Any]


@capability("gym.resident")
async def resident(stage: Stage, given: Part) -> object:
    mind = RoutineSpec(name=given.mind.partition(":")[2]) if given.mind else ScriptSpec(steps=given.script or [])
    role = Role(mind.model_dump(mode="json"), given.recast, duration_ms(given.rest))
    recast = await stage.residents.admit(stage.ground, given.name, given.at, role, given.plans)
    stage.recast += [given.name] * recast
    return {"scripted": not recast}


@capability("gym.wake")
async def wake(stage: Stage, given: Waking) -> object:
    named = {stage.resident(name) for name in given.who}
    stage.residents.allow_activations()
    await stage.residents.wave([one for one in stage.residents.values() if one in named], True, given.overlap)
    return {}


@capability("gym.heard")
async def heard(stage: Stage, given: Who) -> list[Speech]:
    return stage.journal.heard.pop(stage.resident(given.who).name, [])


@capability("gym.activations")
async def activations(stage: Stage, given: Who) -> object:
    return msgspec.to_builtins(stage.journal.activations.pop(stage.resident(given.who).name, []))


@capability("gym.standing")
async def standing(stage: Stage, given: Who) -> object:
    found, queued = await stage.resident(given.who).standing(), stage.residents.queued_return(given.who)
    return {
        "place": found.scene and found.scene["place"],
        "sources": found.sources,
        "turns": found.turns,
        "appointment": found.appointment and instant_text(found.appointment.at_ms),
        "queued": queued and instant_text(queued.deadline_ms),
    }


@capability("gym.restart")
async def restart(stage: Stage, given: Who) -> object:
    member = stage.resident(given.who)
    told, portable = await member.restart()
    stage.residents.follow(member, told)
    return {"portable": portable}


@capability("gym.gift")
async def gift(stage: Stage, given: Gift) -> object:
    try:
        leave_gift(stage.resident(given.who).hosting.hearth, given.name, given.text)
    except Refusal as refusal:
        raise CapabilityError(refusal.code, refusal.message) from None
    stage.residents.wake(given.who)
    return {}


@capability("gym.meanwhile")
async def meanwhile(stage: Stage, given: Interlude) -> object:
    if given.verb not in VERBS:
        raise CapabilityError("invalid_input", f"There is no such verb. The town has {', '.join(VERBS)}.")
    VERBS[given.verb].model_validate(given.input)
    stage.interludes[stage.resident(given.during).name].append((stage.actor(given.who).name, given.verb, given.input))
    return {}
