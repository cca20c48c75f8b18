"""A hearth as one portable, hash-checked file. It holds the ledger and the gifts, and never the key."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from resident.hearth.folder import (
    IDENTITY,
    LEDGER,
    Hearth,
    gift_names,
    gift_text,
    leave_gift,
    replayed,
    settle,
    staging,
)
from resident.hearth.state import State
from resident.identity import Identity, host_key_in
from workbench.base.atomic_files import save
from workbench.base.json_values import canonical, digest
from workbench.base.sealed_files import SealedFile
from workbench.errors import Refusal


class Package(SealedFile):
    NOUN = "a hearth's package"
    COMMAND = "gym resident export"
    VERSIONS = (1,)

    hearth_package: int
    ledger: str
    gifts: dict[str, str]
    digest: str

    def hashed_parts(self) -> Iterable[tuple[str, bytes]]:
        return [(self.digest, canonical([self.ledger, self.gifts]))]

    def state(self) -> State:
        return replayed(self.ledger.encode())


def pack(hearth: Hearth) -> bytes:
    """Encode a hearth as a package. Raises Refusal if it has a decision that is not carried out yet."""
    if hearth.state.pending:
        message = f"{hearth.state.name} has a decision that is not carried out yet. Host it once more, then export."
        raise Refusal("unfinished", message)
    return pack_idle(hearth.folder)


def pack_idle(folder: Path) -> bytes:
    """Encode the hearth in `folder` without opening it. The caller must know that its host is between activations."""
    ledger = (folder / LEDGER).read_bytes().decode()
    gifts = {name: gift_text(folder, name) for name in gift_names(folder)}
    return Package(1, ledger, gifts, digest(canonical([ledger, gifts]))).encode()


def unpack(data: bytes, source: str = "The package") -> Package:
    package = Package.decode(data, source)
    with Package.checking(source):
        if not package.ledger.endswith("\n"):
            raise ValueError("its ledger is cut short")
    return package


def check_forkable(state: State) -> None:
    """Raise Refusal unless the gym made this hearth. A real resident's hearth is never copied into a run."""
    if not state.synthetic:
        advice = "Only a hearth that the gym made can be copied into a run. Use a checkpoint's own."
        raise Refusal("not_synthetic", f"This hearth of {state.name}'s is not synthetic. {advice}")


def install(
    package: Package, folder: Path, host_key: Path | None = None, sealed: bytes | None = None, as_fork: bool = False
) -> Identity:
    """Make a hearth in `folder` from a package, and return its identity.

    With its `sealed` identity, the resident keeps its key and starts the next generation. Otherwise it gets a new key.
    """
    state = package.state()
    key = host_key_in(host_key)
    if as_fork:
        check_forkable(state)
    identity = Identity()
    if sealed is not None:
        earlier = Identity.unseal(sealed, key)
        if earlier.public_key != state.public_key:
            raise Refusal("wrong_identity", f"That identity is not {state.name}'s. Give its own, or none.")
        identity = replace(earlier, generation=earlier.generation + 1)
    with staging(folder) as draft:
        save(draft / IDENTITY, identity.sealed(key), 0o600)
        settle(draft, state.name, identity, package.ledger.encode(), as_fork)
        for name, text in package.gifts.items():
            leave_gift(draft, name, text)
    return identity
