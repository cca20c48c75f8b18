"""How a client proves who it is: a person's token, or a resident's signature. `prove` gives the headers to add."""

from collections.abc import Callable
from dataclasses import dataclass, field

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from engine.protocol import proofs
from resident.identity import Identity
from workbench.base.instants import real_now_ms

CERTIFICATE_S = 300


@dataclass(frozen=True)
class Bearer:
    token: str = field(repr=False)

    def prove(self, message: proofs.Message) -> dict[str, str]:
        return {"authorization": f"Bearer {self.token}"}


@dataclass
class Signer:
    """Signs with a key that lives only in this process, and renews its certificate when it must."""

    identity: Identity
    audience: str
    session: int | None = None
    real_clock: Callable[[], int] = real_now_ms
    runtime: Ed25519PrivateKey = field(default_factory=Ed25519PrivateKey.generate, repr=False)
    _issued: tuple[object, str] | None = field(default=None, init=False, repr=False)

    def certificate(self) -> str:
        # It is renewed after half of its lifetime, so one that is sent is valid for at least the other half.
        half = CERTIFICATE_S // 2
        expires = self.real_clock() // 1000 // half * half + CERTIFICATE_S
        terms = (self.identity, self.audience, self.session, expires)
        if not self._issued or self._issued[0] != terms:
            claims = proofs.Certificate(
                identity=self.identity.public_key,
                runtime=proofs.public_text(self.runtime),
                audience=self.audience,
                generation=self.identity.generation,
                session=self.session,
                expires=expires,
            )
            self._issued = terms, claims.signed(self.identity.key)
        return self._issued[1]

    def prove(self, message: proofs.Message) -> dict[str, str]:
        return proofs.sign(message, self.runtime, self.certificate(), self.real_clock() // 1000)
