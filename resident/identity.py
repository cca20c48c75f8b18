"""A resident's permanent key. On disk it is sealed (encrypted) with the host's key, so a copied file cannot sign."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from platformdirs import user_data_path

from engine.protocol.messages import Wire
from engine.protocol.proofs import PublicKey, public_text
from workbench.errors import Refusal


class _Sealed(Wire):
    format: Literal[1]
    public_key: PublicKey
    generation: int
    nonce: str
    secret: str


@dataclass(frozen=True)
class Identity:
    """A key and its generation. Once a town has verified a generation, it refuses all earlier ones."""

    key: Ed25519PrivateKey = field(default_factory=Ed25519PrivateKey.generate, repr=False)
    generation: int = 1

    @property
    def public_key(self) -> str:
        return public_text(self.key)

    def sealed(self, host_key: bytes) -> bytes:
        nonce = secrets.token_bytes(12)
        associated = _associated_data(self.public_key, self.generation)
        secret = ChaCha20Poly1305(host_key).encrypt(nonce, self.key.private_bytes_raw(), associated)
        sealed = _Sealed(
            format=1, public_key=self.public_key, generation=self.generation, nonce=nonce.hex(), secret=secret.hex()
        )
        return sealed.model_dump_json().encode()

    @classmethod
    def unseal(cls, data: bytes, host_key: bytes) -> Self:
        try:
            sealed = _Sealed.model_validate_json(data)
            nonce, secret = bytes.fromhex(sealed.nonce), bytes.fromhex(sealed.secret)
            associated = _associated_data(sealed.public_key, sealed.generation)
            raw = ChaCha20Poly1305(host_key).decrypt(nonce, secret, associated)
        except (ValueError, InvalidTag):
            cause = "The identity is damaged, of another format, or sealed under another host's key."
            raise Refusal("cannot_unseal", f"{cause} Open it where it was made, or restore a backup.") from None
        return cls(Ed25519PrivateKey.from_private_bytes(raw), sealed.generation)

    @classmethod
    def open(cls, file: str | Path, host_key_file: str | Path | None = None) -> Self:
        """The identity that is sealed in `file`. Either file is made if it is missing."""
        host_key = host_key_in(host_key_file)
        return cls.unseal(_read_or_create(Path(file), cls().sealed(host_key)), host_key)


def host_key_in(file: str | Path | None) -> bytes:
    """Read the host's key, and create its file if that is missing. Raises Refusal."""
    path = Path(file or user_data_path("routine-workbench") / "host.key")
    fresh = ChaCha20Poly1305.generate_key()
    try:
        key = _read_or_create(path, fresh)
        if len(key) == len(fresh):
            return key
        problem = f"it does not hold {len(fresh)} bytes"
    except OSError as error:
        problem = str(error.strerror)
    advice = "Name the one that sealed the identity, or for a new resident, a file that does not exist yet."
    raise Refusal("invalid_input", f"{path} is not a host key: {problem}. {advice}")


def _associated_data(public_key: str, generation: int) -> bytes:
    return f"{public_key} {generation}".encode()


def _read_or_create(file: Path, fresh: bytes) -> bytes:
    """Read the file. A missing one is first made from `fresh`, atomically and privately. The first writer wins."""
    if not file.exists():
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=file.parent, buffering=0) as draft, suppress(FileExistsError):
            draft.write(fresh)
            os.fsync(draft.fileno())
            file.hardlink_to(draft.name)
    return file.read_bytes()
