"""The registry of `gym.*` calls. Each is a function of the episode's state and of an input of an annotated type."""

import asyncio
from collections.abc import Awaitable, Callable
from inspect import signature
from typing import Annotated, Any

from pydantic import AfterValidator
from pydantic_core import to_jsonable_python

from engine.protocol.messages import Wire
from gym.episodes.state import EpisodeState
from gym.kernel.durations import duration_ms
from gym.kernel.events import Misuse
from workbench.errors import CapabilityError, Denied

Capability = Callable[[EpisodeState, Any], Awaitable[object]]
CAPABILITIES: dict[str, tuple[type[Wire], Capability]] = {}
_ON_TRUNK: set[str] = set()  # the others go to the open branch, if there is one


def _is_duration(text: str) -> str:
    duration_ms(text)
    return text


Span = Annotated[str, AfterValidator(_is_duration)]


def capability(name: str, on_trunk: bool = False) -> Callable[[Capability], None]:
    """Register a function as the call `name`. With `on_trunk`, it gets the main state even inside a branch."""

    def register(function: Capability) -> None:
        _, given = signature(function).parameters.values()
        CAPABILITIES[name] = given.annotation, function
        if on_trunk:
            _ON_TRUNK.add(name)

    return register


async def perform(state: EpisodeState, name: str, call_input: Any) -> Any:
    if name not in CAPABILITIES:
        raise Denied(f"An episode cannot call {name}. It has {', '.join(sorted(CAPABILITIES))}.")
    await asyncio.sleep(0)  # lets Ctrl-C interrupt an episode that never advances the clock
    shape, function = CAPABILITIES[name]
    if name not in _ON_TRUNK:
        state = state.current
    try:
        return to_jsonable_python(await function(state, shape.model_validate(call_input)))
    except Misuse as error:
        raise CapabilityError("invalid_input", f"{error}. Correct the call to {name}.") from None
