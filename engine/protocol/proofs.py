"""A resident's proof: its identity key certifies a runtime key, which signs each request.

Requests follow one fixed profile of RFC 9421, so the signature base is a template. The tests compare it with the
http-message-signatures package, whose general parser costs more than all the rest of a request.
"""

import hashlib
import re
import secrets
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import Field

from engine.protocol.messages import KEY_HEADER, Position, TownRefusal, Wire

CERTIFICATE_HEADER = "resident-certificate"
MAX_CERTIFICATE_S = 900
WINDOW_S = 60  # how far a signature's `created` may lie from the town's real time
PUBLIC_KEY = "^[0-9a-f]{64}$"
PublicKey = Annotated[str, Field(pattern=PUBLIC_KEY)]

_CONTEXT = b"routine-workbench runtime certificate\n"
_INPUT = re.compile(r'([a-z*][a-z0-9_.*-]*)=((\([^)]*\))((?:;[a-z]+=(?:[0-9]{1,15}|"[\w+/=:.-]{1,100}")){1,6}))', re.A)


def public_text(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def _public_key(text: str) -> Ed25519PublicKey:
    return Ed25519PublicKey.from_public_bytes(bytes.fromhex(text))


class Certificate(Wire):
    format: Literal[1] = 1
    identity: PublicKey
    runtime: PublicKey
    audience: str
    generation: Annotated[Position, Field(ge=1)]
    session: Position | None
    expires: Position  # real time, in seconds since the epoch

    def signed(self, identity: Ed25519PrivateKey) -> str:
        claims = self.model_dump_json().encode()
        return f"{b64encode(claims).decode()}.{b64encode(identity.sign(_CONTEXT + claims)).decode()}"

    @classmethod
    def verified(cls, text: str) -> Self:
        """Raises TownRefusal unless the identity that it names has signed it."""
        try:
            claims, signature = (b64decode(part, validate=True) for part in text.split("."))
            certificate = cls.model_validate_json(claims)
            _public_key(certificate.identity).verify(signature, _CONTEXT + claims)
        except (ValueError, InvalidSignature):
            message = "The certificate is malformed, or not signed by the identity that it names. Issue a new one."
            raise TownRefusal("invalid_certificate", message, 401) from None
        return certificate


class Message(NamedTuple):
    """A request as it is sent. `path` and `query` are still percent-encoded, and header names are in lower case."""

    method: str
    path: str
    query: str
    headers: Mapping[str, str]
    body: bytes


class Stamp(NamedTuple):
    """When a request was signed, and the nonce that makes its signature unique."""

    created: int
    nonce: str


def sign(message: Message, runtime: Ed25519PrivateKey, certificate: str, now_s: int) -> dict[str, str]:
    """Sign a request, and return the headers to add to it."""
    covered = _covered(message, certificate)
    parameters = f'{_names(covered)};created={now_s};keyid="runtime";nonce="{secrets.token_hex(16)}"'
    return {
        "content-digest": covered["content-digest"],
        CERTIFICATE_HEADER: certificate,
        "signature-input": f"town={parameters}",
        "signature": f"town=:{b64encode(runtime.sign(_base(covered, parameters))).decode()}:",
    }


def verify(message: Message, runtime: str) -> Stamp:
    """Return the stamp, which the caller must check. Raises TownRefusal unless `runtime` signed this exact request."""
    covered = _covered(message, message.headers[CERTIFICATE_HEADER])
    found = _INPUT.fullmatch(message.headers.get("signature-input", ""))
    given = dict(pair.split("=", 1) for pair in found[4].split(";")[1:]) if found else {}
    if (
        not found
        or found[3] != _names(covered)
        or not (given.get("created", "").isdigit() and "nonce" in given)
        or given.keys() - {"created", "nonce", "keyid", "alg", "tag"}
        or given.get("alg", '"ed25519"') != '"ed25519"'
    ):
        advice = f"Send one Ed25519 signature over {_names(covered)}, with `created` and `nonce`, and no `expires`."
        raise TownRefusal("invalid_signature", f"Signature-Input is not what this town takes. {advice}", 401)
    try:
        signature = message.headers.get("signature", "").removeprefix(f"{found[1]}=:").removesuffix(":")
        if message.headers.get("content-digest") != covered["content-digest"]:
            raise InvalidSignature
        _public_key(runtime).verify(b64decode(signature, validate=True), _base(covered, found[2]))
    except (ValueError, InvalidSignature):
        advice = "Sign it as it is sent, with a sha-256 Content-Digest and the certificate's runtime key."
        raise TownRefusal("invalid_signature", f"The signature does not match the request. {advice}", 401) from None
    return Stamp(int(given["created"]), given["nonce"])


def _covered(message: Message, certificate: str) -> dict[str, str]:
    covered = {
        "@method": message.method,
        "@path": message.path,
        "@query": f"?{message.query}",
        "content-digest": f"sha-256=:{b64encode(hashlib.sha256(message.body).digest()).decode()}:",
        CERTIFICATE_HEADER: certificate,
    }
    if (key := message.headers.get(KEY_HEADER)) is not None:
        covered[KEY_HEADER] = key
    return covered


def _names(covered: dict[str, str]) -> str:
    return '("' + '" "'.join(covered) + '")'


def _base(covered: dict[str, str], parameters: str) -> bytes:
    lines = "".join([f'"{name}": {value}\n' for name, value in covered.items()])
    return f'{lines}"@signature-params": {parameters}'.encode()
