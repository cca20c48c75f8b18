"""The town's verbs, and the `world.*` capabilities through which an effector uses them."""

from collections.abc import Collection, Mapping
from typing import Any

from engine.protocol import access, exchanges, letters, making, objects, places, presence, speech, stoops, travel
from engine.protocol.messages import Command, Query
from engine.protocol.travel import Ticket
from resident.client import TownClient
from workbench.errors import Denied
from workbench.routines.routine import Routine
from workbench.routines.task import kind_of

VERBS: dict[str, type[Command[Any] | Query[Any]]] = {
    "me": presence.Identify,
    "scene": presence.Look,
    "enter": presence.Enter,
    "leave": presence.Leave,
    "move": presence.Move,
    "towns": travel.ListDestinations,
    "depart": travel.Depart,
    "speak": speech.Speak,
    "write": letters.SendLetter,
    "places": places.ListPlaces,
    "open-place": places.OpenSubPlace,
    "carried": objects.ListCarried,
    "lying": objects.ListLying,
    "give": objects.Give,
    "put-down": objects.PutDown,
    "pick-up": objects.PickUp,
    "workshop": making.ViewWorkshop,
    "make": making.Make,
    "exchanges": exchanges.ListExchanges,
    "offer": exchanges.Offer,
    "accept": exchanges.Accept,
    "decline": exchanges.Decline,
    "cancel": exchanges.Cancel,
    "stoops": stoops.ViewStoops,
    "leave-on-stoop": stoops.LeaveOnStoop,
    "take": stoops.TakeFromStoop,
    "withdraw": stoops.WithdrawFromStoop,
    "admissions": access.ListAdmissions,
    "request-access": access.RequestAccess,
    "admit": access.Admit,
    "deny": access.Deny,
    "revoke": access.Revoke,
    "set-access": access.SetAccess,
}
REQUESTS = {f"world.{verb}": kind for verb, kind in VERBS.items()}
_FROM_HOME = {"world.me", "world.places", "world.enter", "world.write"}


def is_effector(routine: Routine) -> bool:
    return kind_of(routine.contract) == "effector"


def actions_among(routines: Mapping[str, Routine], offered: Collection[str], at_home: bool) -> dict[str, Any]:
    """The effectors that can work where the resident is, in a town that offers those capabilities."""

    def can_call(name: str) -> bool:
        here = name in _FROM_HOME if at_home else name != "world.enter"
        return here and name in REQUESTS and REQUESTS[name].capability in (None, *offered)

    contracts = [one.contract for name, one in sorted(routines.items()) if name == one.name and is_effector(one)]
    return {
        contract.name: {"description": contract.description, "input": contract.input_schema}
        for contract in contracts
        if all(map(can_call, contract.capabilities))
    }


class WorldCalls:
    """Answers one run of an effector. A key is the activation and the call's position, so a rerun repeats its keys."""

    def __init__(self, client: TownClient, activation: str, session: int | None) -> None:
        self._client = client
        self._activation = activation
        self._session = session
        self._position = 0
        self.ticket: Ticket | None = None  # if the effector has set out for another town

    async def __call__(self, name: str, call_input: Any) -> Any:
        self._position += 1
        if name not in REQUESTS:
            raise Denied(f"An effector cannot call {name}. It has {', '.join(REQUESTS)}.")
        if name in ("world.leave", "world.depart") and isinstance(call_input, dict):
            # The decision's session, so that a rerun cannot end a later one.
            call_input = {"session": self._session or 0} | call_input
        request = REQUESTS[name].model_validate(call_input)
        if isinstance(request, Query):
            return (await self._client.ask(request)).model_dump()
        answer = await self._client.do(request, f"{self._activation}/{self._position}")
        if isinstance(answer, Ticket):
            self.ticket = answer
            return {"to": answer.to}  # the address is the host's business
        return answer.model_dump()
