"""Residents, whom the episode casts, wakes and watches but cannot drive."""

from typing import Annotated, Any, Self

import msgspec
from pydantic import Field, model_validator

from engine.protocol.messages import Name, Wire
from engine.protocol.speech import Speech
from gym.episodes.calls.actors import Arrival
from gym.episodes.calls.registry import Span, capability
from gym.episodes.calls.towns import Who
from gym.episodes.state import Stage
from gym.kernel.durations import duration_ms
from gym.participants.scheduler import Role
from resident.decisions import Act, Continue
from resident.effectors import VERBS, is_effector
from resident.hearth.folder import leave_gift
from resident.host import undeclared_action
from resident.minds.specs import RoutineSpec, ScriptSpec
from workbench.base.instants import instant_text
from workbench.errors import CapabilityError, Denied, Refusal


class Part(Arrival):
    # An episode is not trusted, so it can name no command, file or endpoint.
    mind: Annotated[str, Field(pattern="^routine:.")] | None = None
    script: list[Any] | None = None
    recast: bool = False
    plans: Continue | None = None
    rest: Span = "0s"
    actions: list[Name] | None = None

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
    _check_part(stage, given, mind)
    role = Role(mind.model_dump(mode="json"), given.recast, duration_ms(given.rest), given.actions)
    recast = await stage.residents.admit(stage.ground, given.name, given.at, role, given.plans)
    return {"scripted": not recast}


def _check_part(stage: Stage, part: Part, mind: RoutineSpec | ScriptSpec) -> None:
    """It ignores the casting, so that an episode's mistake ends every arm of a batch in the same way."""
    for name in [*(part.actions or []), *([mind.name] if isinstance(mind, RoutineSpec) else [])]:
        if name not in stage.uses:
            raise Denied(f"The episode does not use the routine {name!r}. Add it to `uses` in the contract.")
    for name in part.actions or []:
        if not is_effector(stage.repertoire.find(name)):
            raise CapabilityError("invalid_input", f"{name!r} is not an effector. Take it out of `actions`.")
    actions = stage.uses if part.actions is None else part.actions
    for step in mind.steps if isinstance(mind, ScriptSpec) else []:
        if isinstance(step, Act) and step.action not in actions:
            raise undeclared_action(part.name, step.action)


@capability("gym.wake")
async def wake(stage: Stage, given: Waking) -> object:
    named = {stage.resident(name) for name in given.who}
    stage.residents.allow_activations()
    await stage.residents.prompt([one for one in stage.residents.values() if one in named], given.overlap)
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
