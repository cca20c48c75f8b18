"""POST /turn, by which an agent in another process ends its turn and waits for the next."""

from collections.abc import Awaitable, Callable, Mapping

from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from engine.protocol.messages import Wire, describe
from gym.agents.turns import Turns
from gym.kernel.run import Run
from workbench.values import instant_text

MAX_BODY = 1024


class EndTurn(Wire):
    sleep: str | None = None  # wake me after this long, even if nothing arrives


def turn_route(run: Run, turns_by_token: Mapping[str, Turns]) -> Callable[[Request], Awaitable[Response]]:
    async def end_turn(request: Request) -> Response:
        turns = turns_by_token.get(request.headers.get("authorization", "").partition(" ")[2])
        if turns is None:
            return _refused(401, "unauthorized", "Send `Authorization: Bearer TOKEN` with an agent's token.")
        try:
            body = b""
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_BODY:
                    raise ValueError("The request is too large")
            sleep = EndTurn.model_validate_json(body or b"{}").sleep
            goes_on = await turns.end(None if sleep is None else run.after(sleep))
        except (ValueError, RuntimeError) as error:
            return _refused(422, "invalid_input", describe(error) if isinstance(error, ValidationError) else str(error))
        return JSONResponse({"over": not goes_on, "now": instant_text(run.clock())})

    return end_turn


def _refused(status: int, code: str, message: str) -> Response:
    return JSONResponse({"error": {"code": code, "message": message}}, status)
