"""POST /turn, by which an agent in another process ends its turn and waits for the next."""

from collections.abc import Awaitable, Callable, Mapping

from starlette.requests import Request
from starlette.responses import Response

from engine.endpoints import endpoint
from engine.protocol.messages import TownRefusal, Wire, validated
from engine.protocol.proofs import Message
from gym.agents.turns import Turns
from gym.kernel.errors import Misuse
from gym.kernel.run import Run
from workbench.base.instants import instant_text
from workbench.base.json_values import encode


class EndTurn(Wire):
    sleep: str | None = None  # wake me after this long, even if nothing arrives


def turn_route(run: Run, turns_by_token: Mapping[str, Turns]) -> Callable[[Request], Awaitable[Response]]:
    async def end_turn(request: Request, message: Message) -> str:
        turns = turns_by_token.get(message.headers.get("authorization", "").partition(" ")[2])
        if turns is None:
            raise TownRefusal("unauthorized", "Send `Authorization: Bearer TOKEN` with an agent's token.", 401)
        sleep = validated(EndTurn.model_validate_json, message.body or b"{}").sleep
        try:
            goes_on = await turns.end(None if sleep is None else run.after(sleep))
        except (Misuse, RuntimeError) as error:
            raise TownRefusal("invalid_input", str(error), 422) from None
        return encode({"over": not goes_on, "now": instant_text(run.clock())}).decode()

    return endpoint(end_turn)
