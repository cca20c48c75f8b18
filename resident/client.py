"""The HTTP client through which one actor sends requests to a town."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import httpx2

from engine.protocol.messages import KEY_HEADER, Answer, Command, Query, Request, TownRefusal
from engine.protocol.presence import Enter, Identify, Leave
from engine.protocol.proofs import Message
from engine.protocol.town import Describe, Register
from engine.protocol.travel import Arrive, Depart
from resident.credentials import Bearer, Signer
from resident.identity import Identity
from workbench.base.json_values import decode, encode
from workbench.errors import HostFailure


@lru_cache(maxsize=1024)
def _url(base: httpx2.URL | str, path: str) -> httpx2.URL:
    # Parsing and joining it for each request would cost more than the signature.
    return httpx2.URL(base).join(path.lstrip("/"))


@dataclass(frozen=True)
class TownClient:
    """A call raises TownRefusal when the town refuses, and HostFailure when the town or the connection fails."""

    http: httpx2.AsyncClient
    credential: Bearer | Signer | None = None
    address: str | None = None  # in place of the base URL of `http`

    @classmethod
    async def signed(
        cls,
        http: httpx2.AsyncClient,
        identity: Identity,
        *,
        audience: str | None = None,
        register_as: str | None = None,
        address: str | None = None,
    ) -> Self:
        """Make a resident's client, for its open session if any. Without `audience`, the town is asked for it."""
        anonymous = cls(http, None, address)
        signer = Signer(identity, audience or (await anonymous.ask(Describe())).audience)
        if register_as:
            await anonymous.ask(Register(name=register_as, certificate=signer.certificate()))
        client = cls(http, signer, address)
        await client.follow_session()
        return client

    async def arrive(self, address: str, travel: str) -> Self:
        """End a journey, and return the same resident's client for the town at `address`."""
        assert isinstance(self.credential, Signer)
        town = await replace(self, credential=None, address=address).ask(Describe())
        there = replace(self, credential=Signer(self.credential.identity, town.audience), address=address)
        await there.do(Arrive(travel=travel), f"arrive/{travel}")
        return there

    async def ask(self, query: Request[Answer]) -> Answer:
        answer: Answer = await self._send(query, {})
        return answer

    async def do(self, command: Command[Answer], key: str) -> Answer:
        """Send a command, and return its result. Under one key it changes the town once, however often it is sent."""
        answer: Answer = await self._send(command, {KEY_HEADER: key})
        if isinstance(command, Enter | Leave | Depart | Arrive) and isinstance(self.credential, Signer):
            await self.follow_session()  # the receipt may be an old one, so its session may have ended
        return answer

    async def follow_session(self) -> int | None:
        """Learn which session the actor holds now, and sign for that one."""
        session = (await self.ask(Identify())).session
        if isinstance(self.credential, Signer):
            self.credential.session = session
        return session

    async def _send(self, asked: Request[Any], headers: dict[str, str]) -> Any:
        url = _url(self.address or self.http.base_url, asked.path)
        body = b""
        if not isinstance(asked, Query):
            body = asked.model_dump_json().encode()
            headers["content-type"] = "application/json"
        elif params := asked.model_dump(exclude_defaults=True):
            url = url.copy_with(params=params)
        if self.credential:
            path, _, query = url.raw_path.decode().partition("?")
            headers |= self.credential.prove(Message(asked.method, path, query, headers, body))
        request = self.http.build_request(asked.method, url, content=body, headers=headers)
        try:
            response = await self.http.send(request)
            if response.is_client_error:
                raise TownRefusal(**decode(response.content)["error"], status=response.status_code)
            content = response.raise_for_status().content
            answer = encode(decode(content)["result"]) if isinstance(asked, Command) else content
            return asked.answer_type().model_validate_json(answer)
        except (httpx2.HTTPError, ValueError, LookupError, TypeError) as error:  # the last three: it is not a town
            message = f"The town did not answer {asked.method} {asked.path} ({type(error).__name__})."
            raise HostFailure("town_failed", f"{message} Check its address and that it is running.") from error
