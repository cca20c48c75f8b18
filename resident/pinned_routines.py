"""Running pinned episodes, minds and effectors. These runs are not recorded in the workbench's history."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from engine.protocol.events import Event
from engine.protocol.messages import TownRefusal, describe
from resident.events import Role, RoutineRan
from sandboxes.outcomes import Errored, Failed, Outcome
from sandboxes.pool import Pool
from workbench.base.json_values import canonical, digest, json_path
from workbench.errors import CapabilityError, Denied
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine

Perform = Callable[[str, Any], Awaitable[Any]]


@dataclass(frozen=True)
class PinnedRoutines:
    pool: Pool
    routines: Mapping[str, Routine]
    emit: Callable[[Event], object]

    def find(self, name: str) -> Routine:
        if name not in self.routines:
            raise Denied(f"The routine {name!r} is not pinned for this run. Add it to `uses` in the contract.")
        return self.routines[name]

    async def run(self, name: str, role: Role, value: Any, now_ms: int, seed: int, perform: Perform) -> Invocation:
        """Returns the finished run. Raises Denied for a name that is not pinned, and Refusal for a bad input.

        If the town refuses a call, or `perform` finds its input invalid, the routine gets an error that it can catch.
        """

        async def answer(capability: str, call_input: Any) -> Any:
            return await answered(capability, perform(capability, call_input))

        routine = self.find(name)
        invocation = Invocation(self.pool, routine, value, now_ms, seed)
        outcome = await invocation.drive_async(answer)
        self.emit(RoutineRan(routine=routine.name, version=routine.version.id, role=role, status=outcome.status))
        return invocation


def with_uses(routines: Mapping[str, Routine], *wanted: str) -> list[str]:
    """The `wanted` names, and all that those routines use, directly or through another."""
    names = list(dict.fromkeys(wanted))
    for name in names:
        names += [used for used in routines[name].contract.uses if used not in names]
    return names


async def answered(capability: str, call: Awaitable[Any]) -> Any:
    """Await a call. A refusal or an invalid input is raised as a CapabilityError, which a routine may catch."""
    try:
        return await call
    except TownRefusal as refusal:
        raise CapabilityError(refusal.code, refusal.message) from None
    except ValidationError as error:
        raise CapabilityError("invalid_input", f"{describe(error)}. Correct the call to {capability}.") from None


def derive_seed(seed: int, *path: str) -> int:
    """An independent seed for each path, so that one participant's random numbers never affect another's."""
    return int(digest(canonical([seed, *path]))[:12], 16)


def public_reason(outcome: Outcome) -> str:
    """Why a run did not complete, without any of its messages."""
    if isinstance(outcome, Errored) and outcome.place:
        return f"{outcome.code} at {outcome.place}"
    return outcome.code if isinstance(outcome, Errored | Failed) else outcome.status


def public_misfit(routine: Routine, given: Any, message: str) -> str:
    """Say why the input `given` was refused with `message`. The text names only the schema's keys, and no value."""
    schema = routine.contract.input_schema if isinstance(routine.contract.input_schema, dict) else {}
    known = schema.get("properties", {})
    advice = f"`workbench show {routine.name}` gives the schema"
    if isinstance(given, dict):
        for name in schema.get("required", ()):
            if name not in given:
                return f"{name} is missing"
        for name in known:
            if message.startswith(tuple(json_path("input", [name]) + after for after in ":.[")):
                return f"{name} has a wrong value. {advice}"
        if schema.get("additionalProperties") is False and given.keys() - known.keys():
            return f"it takes only {', '.join(known)}" if known else "it takes no keys"
    return advice
