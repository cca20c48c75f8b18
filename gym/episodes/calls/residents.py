"""The calls for residents, whom the episode creates, wakes and watches but cannot drive."""

from typing import Annotated, Any, Self

import msgspec
from pydantic import Field, model_validator

from engine.protocol.messages import Name, Wire
from engine.protocol.speech import Speech
from gym.episodes.calls.actors import Arrival
from gym.episodes.calls.registry import Span, capability
from gym.episodes.calls.towns import Who
from gym.episodes.state import EpisodeState
from gym.kernel.durations import duration_ms
from gym.participants.scheduler import Role
from resident.decisions import Act, Continue
from resident.effectors import VERBS, is_effector
from resident.hearth.folder import leave_gift
from resident.host import undeclared_action
from resident.minds.routine import RoutineSpec, ScriptSpec
from workbench.base.instants import instant_text
from workbench.errors import CapabilityError, Denied, Refusal


class ResidentInput(Arrival):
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


class Meanwhile(Who):
    during: Name
    verb: str
    input: dict[str, Any]


@capability("gym.resident")
async def resident(state: EpisodeState, given: ResidentInput) -> object:
    mind = RoutineSpec(name=given.mind.partition(":")[2]) if given.mind else ScriptSpec(steps=given.script or [])
    _check_part(state, given, mind)
    role = Role(mind.model_dump(mode="json"), given.recast, duration_ms(given.rest), given.actions)
    recast = await state.residents.admit(state.port, given.name, given.at, role, given.plans)
    return {"scripted": not recast}


def _check_part(state: EpisodeState, part: ResidentInput, mind: RoutineSpec | ScriptSpec) -> None:
    """Check that the part uses only routines that the episode declares.

    The operator's minds are ignored, so that an episode's mistake ends every arm of a batch in the same way.
    """
    for name in [*(part.actions or []), *mind.routines()]:
        if name not in state.uses:
            raise Denied(f"The episode does not use the routine {name!r}. Add it to `uses` in the contract.")
    for name in part.actions or []:
        if not is_effector(state.pinned_routines.find(name)):
            raise CapabilityError("invalid_input", f"{name!r} is not an effector. Take it out of `actions`.")
    if isinstance(mind, ScriptSpec):
        actions = state.uses if part.actions is None else part.actions
        for step in mind.steps:
            if isinstance(step, Act) and step.action not in actions:
                raise undeclared_action(part.name, step.action)


@capability("gym.wake")
async def wake(state: EpisodeState, given: Waking) -> object:
    named = {state.resident(name) for name in given.who}
    state.residents.allow_activations()
    await state.residents.prompt([one for one in state.residents.values() if one in named], given.overlap)
    return {}


@capability("gym.heard")
async def heard(state: EpisodeState, given: Who) -> list[Speech]:
    return state.activation_log.heard.pop(state.resident(given.who).name, [])


@capability("gym.activations")
async def activations(state: EpisodeState, given: Who) -> object:
    return msgspec.to_builtins(state.activation_log.activations.pop(state.resident(given.who).name, []))


@capability("gym.standing")
async def standing(state: EpisodeState, given: Who) -> object:
    found = await state.resident(given.who).standing()
    queued = state.residents.queued_return(given.who)
    return {
        "place": found.scene["place"] if found.scene else None,
        "sources": found.sources,
        "turns": found.turns,
        "appointment": instant_text(found.appointment.at_ms) if found.appointment else None,
        "queued": instant_text(queued.deadline_ms) if queued else None,
    }


@capability("gym.restart")
async def restart(state: EpisodeState, given: Who) -> object:
    handle = state.resident(given.who)
    next_step, portable = await handle.restart()
    state.residents.follow(handle, next_step)
    return {"portable": portable}


@capability("gym.gift")
async def gift(state: EpisodeState, given: Gift) -> object:
    try:
        leave_gift(state.resident(given.who).hosting.hearth, given.name, given.text)
    except Refusal as refusal:
        raise CapabilityError(refusal.code, refusal.message) from None
    state.residents.wake(given.who)
    return {}


@capability("gym.meanwhile")
async def meanwhile(state: EpisodeState, given: Meanwhile) -> object:
    if given.verb not in VERBS:
        raise CapabilityError("invalid_input", f"There is no such verb. The town has {', '.join(VERBS)}.")
    VERBS[given.verb].model_validate(given.input)
    state.meanwhile_actions[state.resident(given.during).name].append(
        (state.actor(given.who).name, given.verb, given.input)
    )
    return {}
