"""Making single real calls that only read, for callers who write a case's fixtures."""

from collections.abc import Sequence

from msgspec import Struct

from workbench.capabilities.plan import Plan
from workbench.capabilities.providers import check_accepted, is_open_to_agents, plan_call
from workbench.documents import MB
from workbench.errors import CapabilityError, Denied, Refusal
from workbench.fixtures.calls import Call, CallError
from workbench.fixtures.matching import CallSketch
from workbench.operations.authoring import active_routine
from workbench.routines import activation, allowances
from workbench.routines.routine import Routine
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
    named = active_routine(space, routine) if routine else None
    fixtures, room = Fixtures([]), MAX_RECORDED_MB * MB
    for call in calls:
        try:
            canonical([call.name, call.input])
            fixtures.calls.append(Call(call.name, call.input, _plan_read(space, named, call).carry_out()))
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


def _plan_read(space: Workspace, routine: Routine | None, call: CallSketch) -> Plan:
    """A grant for named routines is open to an agent only as far as a person has accepted it for `routine`."""
    if routine and call.name not in routine.contract.capabilities:
        routine = None
    plan = plan_call(space, routine.name if routine else "", call.name, call.input)
    if plan.writes:
        raise Denied(f"{call.name} could change something, so it cannot be recorded here. Write its fixture by hand.")
    if routine and space.actor == "agent" and not is_open_to_agents(space, call.name, call.input):
        with space.store.read() as connection:
            approval = allowances.last_approval(connection, activation.State(space.project.id, routine.name))
        check_accepted(space, routine, approval, call.name, call.input)
    return plan
