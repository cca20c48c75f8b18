"""Serving a handler over HTTP. The request's body has a size limit, and the response is JSON or a refusal."""

import logging
from collections.abc import Awaitable, Callable

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from engine.protocol.messages import MAX_BODY_KB, TownRefusal
from engine.protocol.proofs import Message
from workbench.errors import HostFailure

Handler = Callable[[Request, Message], str | Awaitable[str]]
_LOG = logging.getLogger(__name__)


def endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    # A rule runs on the event loop: it takes less time than passing it to a thread would.
    async def serve(request: Request) -> Response:
        try:
            path, query = (request.scope[part].decode("latin-1") for part in ("raw_path", "query_string"))
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in request.scope["headers"]}
            message = Message(request.method, path, query, headers, await _body(request))
            answer = handler(request, message)
            return Response(answer if isinstance(answer, str) else await answer, media_type="application/json")
        except TownRefusal as refusal:
            return _refused(refusal)
        except ClientDisconnect:
            return Response(status_code=400)
        except HostFailure as failure:
            _LOG.error("%s: %s", failure.code, failure.message)  # it names a path, so the caller is not shown it
            return _refused(TownRefusal("town_failed", "The town's database failed. Retry under the same key.", 503))

    return serve


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_KB * 1024:
            raise TownRefusal("too_large", f"The request is larger than {MAX_BODY_KB} KB. Send less.", 413)
    return bytes(body)


def _refused(refusal: TownRefusal) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
    return JSONResponse({"error": {"code": refusal.code, "message": refusal.message}}, refusal.status, headers)


async def no_such_route(request: Request, error: HTTPException) -> Response:
    message = "The town has no route with this method and path. GET /openapi.json lists those it has."
    return _refused(TownRefusal("not_found", message, error.status_code))
