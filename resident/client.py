"""One actor's side of the wire protocol."""

from dataclasses import dataclass, field

import httpx2

from engine.protocol.messages import KEY_HEADER, Answer, Command, Query, TownRefusal
from workbench.errors import HostFailure
from workbench.values import encode


@dataclass(frozen=True)
class TownClient:
    """A call raises TownRefusal when the town refuses, and HostFailure when the town or the way to it fails."""

    http: httpx2.AsyncClient
    token: str = field(repr=False)

    async def ask(self, query: Query[Answer]) -> Answer:
        request = self.http.build_request(query.method, query.path, params=query.model_dump(exclude_defaults=True))
        return query.answer_type().model_validate_json((await self._send(request)).content)

    async def do(self, command: Command[Answer], key: str) -> Answer:
        """However often it is sent under one key, a command changes the world once."""
        headers = {KEY_HEADER: key, "Content-Type": "application/json"}
        request = self.http.build_request(
            command.method, command.path, content=command.model_dump_json(), headers=headers
        )
        receipt = (await self._send(request)).json()
        return command.answer_type().model_validate_json(encode(receipt["result"]))

    async def _send(self, request: httpx2.Request) -> httpx2.Response:
        request.headers["Authorization"] = f"Bearer {self.token}"
        try:
            response = await self.http.send(request)
            if response.is_client_error:
                raise TownRefusal(**response.json()["error"], status=response.status_code)
            return response.raise_for_status()
        except httpx2.HTTPError as error:
            message = f"The town did not answer {request.method} {request.url.path} ({type(error).__name__})."
            raise HostFailure("town_failed", f"{message} Check that it is running, then try again.") from error
