"""The town's verbs, and the `world.*` capabilities through which an effector uses them.

A verb is a request of engine/protocol/ whose class sets `verb`.
"""

from collections.abc import Collection, Mapping
from typing import Any

from engine.protocol.messages import Command, Query
from engine.protocol.travel import Ticket
from resident.client import TownClient
from workbench.base.packages import modules_of
from workbench.errors import Denied
from workbench.routines.routine import Routine
from workbench.routines.task import kind_of


def _declared_verbs() -> dict[str, type[Command[Any] | Query[Any]]]:
    verbs: dict[str, type[Command[Any] | Query[Any]]] = {}
    for module in modules_of("engine.protocol"):
        for kind in vars(module).values():
            is_request = isinstance(kind, type) and issubclass(kind, Command | Query)
            if not is_request or not kind.verb:
                continue
            first = verbs.setdefault(kind.verb, kind)
            if first is not kind:
                raise TypeError(f"{kind.__name__} and {first.__name__} have the same verb. Change one.")
    return dict(sorted(verbs.items()))


VERBS = _declared_verbs()
REQUESTS = {f"world.{verb}": kind for verb, kind in VERBS.items()}


def is_effector(routine: Routine) -> bool:
    return kind_of(routine.contract) == "effector"


def actions_among(routines: Mapping[str, Routine], offered: Collection[str], at_home: bool) -> dict[str, Any]:
    """The effectors that can work where the resident is, in a town that offers those capabilities."""

    def can_call(name: str) -> bool:
        if name not in REQUESTS:
            return False
        works_here = REQUESTS[name].used_from in ("anywhere", "hearth" if at_home else "town")
        return works_here and REQUESTS[name].capability in (None, *offered)

    contracts = [one.contract for name, one in sorted(routines.items()) if name == one.name and is_effector(one)]
    return {
        contract.name: {"description": contract.description, "input": contract.input_schema}
        for contract in contracts
        if all(map(can_call, contract.capabilities))
    }


class WorldCalls:
    """Answers the calls of one run of an effector.

    A call's idempotency key is the activation and the call's position, so a rerun uses the same keys.
    """

    def __init__(self, client: TownClient, activation: str, session: int | None) -> None:
        self._client = client
        self._activation = activation
        self._session = session
        self._position = 0
        self.ticket: Ticket | None = None  # set if the effector has departed for another town

    async def __call__(self, name: str, call_input: Any) -> Any:
        self._position += 1
        if name not in REQUESTS:
            raise Denied(f"An effector cannot call {name}. It has {', '.join(REQUESTS)}.")
        if "session" in REQUESTS[name].model_fields and isinstance(call_input, dict):
            # Use the session in which the decision was made, so that a rerun cannot end a later one.
            call_input = {"session": self._session or 0} | call_input
        request = REQUESTS[name].model_validate(call_input)
        if isinstance(request, Query):
            return (await self._client.ask(request)).model_dump()
        answer = await self._client.do(request, f"{self._activation}/{self._position}")
        if isinstance(answer, Ticket):
            self.ticket = answer
            return {"to": answer.to}  # only the host needs the address
        return answer.model_dump()
