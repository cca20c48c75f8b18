"""Making single real calls that only read, for callers who write a case's fixtures."""

from collections.abc import Sequence

from msgspec import Struct

from workbench.capabilities.providers import plan_call
from workbench.documents import MB
from workbench.errors import CapabilityError, Denied, Refusal
from workbench.fixtures.calls import Call, CallError
from workbench.fixtures.matching import CallSketch
from workbench.operations.authoring import active_routine
from workbench.values import NotJson, canonical
from workbench.workspace import Workspace

MAX_CALLS = 100
MAX_RECORDED_MB = 32


class Fixtures(Struct):
    calls: list[Call]


def record_calls(space: Workspace, calls: Sequence[CallSketch], routine: str | None = None) -> Fixtures:
    """Make calls that only read, and give them as fixtures. A grant for named routines needs a `routine`."""
    if len(calls) > MAX_CALLS:
        raise Refusal("too_large", f"Record at most {MAX_CALLS} calls at once.")
    declared = active_routine(space, routine).contract.capabilities if routine else []
    fixtures, room = Fixtures([]), MAX_RECORDED_MB * MB
    for call in calls:
        try:
            canonical([call.name, call.input])
            plan = plan_call(space, routine if routine and call.name in declared else "", call.name, call.input)
            if plan.writes:
                raise Denied(
                    f"{call.name} could change something, so it cannot be recorded here. Write its fixture by hand."
                )
            fixtures.calls.append(Call(call.name, call.input, plan.carry_out()))
            room -= len(canonical(fixtures.calls[-1].result))
        except NotJson as error:
            raise Refusal("invalid_input", f"{error.describe('call')}.") from None
        except Denied as denial:
            raise Refusal("denied", denial.message) from None
        except CapabilityError as error:
            fixtures.calls.append(Call(call.name, call.input, error=CallError(error.code, error.message)))
        if room < 0:
            raise Refusal("too_large", f"Those calls give more than {MAX_RECORDED_MB} MB. Record smaller ones.")
    return fixtures
