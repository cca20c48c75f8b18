"""Finding out who sent a request. Certificates and signatures expire by real time, not by the world's clock."""

from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Connection, bindparam

from engine.change import View
from engine.clock import Clock
from engine.delivery import Actor
from engine.protocol import proofs
from engine.protocol.messages import TownRefusal
from engine.protocol.proofs import CERTIFICATE_HEADER, MAX_CERTIFICATE_S, WINDOW_S, Certificate, Message, Stamp
from engine.rules.presence import session_id
from engine.statements import inserting, selecting
from engine.tables import actors, nonces
from workbench.base.json_values import digest
from workbench.database import Database, Statement

_BEARER = selecting(actors, "id name", by="token_digest")
_SIGNER = selecting(actors, "id name generation", by="public_key")
_SET_GENERATION = Statement(
    actors.update()
    .where(actors.c.id == bindparam("id"), actors.c.generation < bindparam("newer"))
    .values(generation=bindparam("newer"))
)
_SEEN = selecting(nonces, "actor", by="created actor nonce")
_REMEMBER = inserting(nonces)
_FORGET = Statement(nonces.delete().where(nonces.c.created < bindparam("before")))


@dataclass(frozen=True)
class Caller:
    """A verified sender. Only a resident has a certificate and a stamp."""

    actor: Actor
    certificate: Certificate | None = None
    stamp: Stamp | None = None
    new_generation: bool = False

    def spend_proof(self, connection: Connection) -> None:
        """Record the signature as used, within a transaction. Raises TownRefusal if it was used before."""
        if self.certificate and self.stamp:
            nonce = {"created": self.stamp.created, "actor": self.actor.id, "nonce": self.stamp.nonce}
            if _SEEN.rows(connection, nonce):
                raise TownRefusal("replayed", "This signature has been used. Sign again with a new nonce.", 401)
            _REMEMBER.rows(connection, nonce)
            if self.new_generation:
                _SET_GENERATION.rows(connection, {"id": self.actor.id, "newer": self.certificate.generation})

    def check_session(self, view: View) -> None:
        if self.certificate and self.certificate.session != session_id(view, self.actor):
            cause = f"The certificate is for a session that {self.actor.name} does not hold."
            raise TownRefusal("wrong_session", f"{cause} Issue one for the session that GET /me gives.", 403)


class Verifier:
    """Checks tokens, certificates and signatures, and raises TownRefusal for a bad one.

    It does not detect a replayed signature. `Caller.spend_proof` must be called for that.
    """

    def __init__(self, database: Database, audience: str, real_clock: Clock) -> None:
        self._database = database
        self._audience = audience
        self._real_clock = real_clock
        self._swept_s = 0
        self._verified = lru_cache(maxsize=8192)(Certificate.verified)

    def caller(self, message: Message) -> Caller:
        authorization = message.headers.get("authorization")
        certificate = message.headers.get(CERTIFICATE_HEADER)
        if certificate is not None and authorization is None:
            return self._resident(message, self.certificate(certificate))
        scheme, _, token = (authorization or "").partition(" ")
        if scheme.lower() == "bearer" and certificate is None:
            with self._database.read() as connection:
                rows = _BEARER.rows(connection, {"token_digest": digest(token.encode())})
            if rows:
                return Caller(Actor(*rows[0]))
        advice = "Either send `Authorization: Bearer TOKEN` with a token of this town, or sign the request."
        raise TownRefusal("unauthorized", f"The caller is not known. {advice}", 401)

    def certificate(self, text: str) -> Certificate:
        certificate = self._verified(text)
        if certificate.audience != self._audience:
            message = "The certificate is for another town. Issue one for the audience that GET /town gives."
            raise TownRefusal("wrong_audience", message, 401)
        left_s = certificate.expires - self._real_clock() // 1000
        if left_s <= 0:
            raise TownRefusal("expired", "The certificate has expired. Check your clock, and issue a new one.", 401)
        if left_s > MAX_CERTIFICATE_S:
            message = f"The certificate is valid for more than {MAX_CERTIFICATE_S} seconds. Issue a shorter one."
            raise TownRefusal("invalid_certificate", message, 401)
        return certificate

    def _resident(self, message: Message, certificate: Certificate) -> Caller:
        stamp = proofs.verify(message, certificate.runtime)
        now_s = self._real_clock() // 1000
        if abs(now_s - stamp.created) > WINDOW_S:
            cause = f"The request was not signed within {WINDOW_S} seconds of the town's time."
            raise TownRefusal("expired", f"{cause} Check your clock, and sign it again.", 401)
        with self._database.read() as connection:
            rows = _SIGNER.rows(connection, {"public_key": certificate.identity})
        if not rows:
            raise TownRefusal("unauthorized", "This identity is not known. Ask the operator to admit it.", 401)
        [(number, name, generation)] = rows
        if certificate.generation < generation:
            cause = f"Generation {generation} of {name} has taken over from {certificate.generation}."
            raise TownRefusal("stale_generation", f"{cause} Stop this host.", 401)
        if now_s != self._swept_s:
            self._swept_s = now_s
            with self._database.write(durable=False) as connection:
                # Nonces are kept longer than the window, because a verified request may still be waiting to write.
                _FORGET.rows(connection, {"before": now_s - 3 * WINDOW_S})
        return Caller(Actor(number, name), certificate, stamp, certificate.generation > generation)
