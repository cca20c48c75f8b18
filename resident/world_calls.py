"""The `world.*` capabilities, through which an effector reaches the town as its resident."""

from typing import Any

from engine.protocol.messages import Command, Query
from engine.protocol.presence import Look, Move
from engine.protocol.speech import Speak
from resident.client import TownClient
from workbench.errors import Denied

REQUESTS: dict[str, type[Command[Any] | Query[Any]]] = {"world.speak": Speak, "world.move": Move, "world.scene": Look}


class WorldCalls:
    """Answers one run of an effector. A key is the activation and the call's position, so a rerun repeats its keys."""

    def __init__(self, client: TownClient, activation: str) -> None:
        self._client = client
        self._activation = activation
        self._position = 0

    async def __call__(self, name: str, call_input: Any) -> Any:
        self._position += 1
        if name not in REQUESTS:
            raise Denied(f"An effector cannot call {name}. It has {', '.join(REQUESTS)}.")
        request = REQUESTS[name].model_validate(call_input)
        if isinstance(request, Query):
            return (await self._client.ask(request)).model_dump()
        return (await self._client.do(request, f"{self._activation}/{self._position}")).model_dump()
