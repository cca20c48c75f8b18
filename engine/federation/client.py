"""A town's signed requests to the directory."""

from typing import Any

import httpx2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from engine.protocol import proofs
from engine.protocol.messages import KEY_HEADER, Answer, Query, Request, TownRefusal
from engine.protocol.town import Describe, Town
from workbench.base.instants import real_now_ms
from workbench.base.json_values import decode, digest, encode

CERTIFICATE_S = 300


class DirectoryClient:
    """A command's idempotency key is a hash of its content, so sending it again changes nothing."""

    def __init__(self, http: httpx2.AsyncClient, node_key: Ed25519PrivateKey) -> None:
        self._http = http
        self._key = node_key
        self._audience = ""

    async def send(self, asked: Request[Answer]) -> Answer:
        """Return the directory's answer. Raises TownRefusal if it refuses or cannot be reached."""
        try:
            if not self._audience:
                self._audience = Town.model_validate_json((await self._http.get(Describe.path)).content).audience
            response = await self._http.send(self._signed(asked))
            if response.status_code in (404, 409):
                raise TownRefusal(**decode(response.content)["error"], status=response.status_code)
            content = response.raise_for_status().content
            answer = content if isinstance(asked, Query) else encode(decode(content)["result"])
            return asked.answer_type().model_validate_json(answer)
        except (httpx2.HTTPError, ValueError, LookupError, TypeError):
            message = "The directory does not answer this town. Retry under the same key."
            raise TownRefusal("directory_failed", message, 503) from None

    def _signed(self, asked: Request[Any]) -> httpx2.Request:
        if isinstance(asked, Query):
            request = self._http.build_request("GET", asked.path, params=asked.model_dump())
        else:
            body = asked.model_dump_json().encode()
            key = {KEY_HEADER: digest(asked.path.encode() + body)}
            request = self._http.build_request("POST", asked.path, content=body, headers=key)
        public = proofs.public_text(self._key)
        now_s = real_now_ms() // 1000
        certificate = proofs.Certificate(
            identity=public,
            runtime=public,
            audience=self._audience,
            generation=1,
            session=None,
            expires=now_s + CERTIFICATE_S,
        )
        path, _, query = request.url.raw_path.decode().partition("?")
        message = proofs.Message(asked.method, path, query, request.headers, request.content)
        request.headers.update(proofs.sign(message, self._key, certificate.signed(self._key), now_s))
        return request
