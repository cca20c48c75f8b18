"""Link faults that last as long as a `with` block."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import permutations, product
from typing import Protocol

from gym.kernel.durations import Duration, duration_ms
from gym.kernel.errors import Misuse
from gym.links.policies import Custom, Decide, Delay, Disable, Hold, Jitter, Loss, Policy
from gym.links.traffic import Pair, Traffic


class Named(Protocol):
    @property
    def name(self) -> str: ...


Who = str | Named
Scope = AbstractContextManager[None]


def name_of(who: Who) -> str:
    return who if isinstance(who, str) else who.name


def across(groups: Iterable[Iterable[Who]]) -> list[Pair]:
    """Both directions between every two groups."""
    return [
        pair
        for ours, theirs in permutations([list(map(name_of, group)) for group in groups], 2)
        for pair in product(ours, theirs)
    ]


class Links:
    """Each fault acts on what `sender` sends to `recipient`: speech, letters and conversations alike."""

    def __init__(self, traffic: Traffic, check_known: Callable[[str], object]) -> None:
        self._traffic = traffic
        self._check_known = check_known

    def impose(self, pairs: list[Pair], policy: Policy, lease: int | None = None) -> int:
        """Returns a lease for `lift`. Raises TownRefusal for a stranger, and Misuse for a link to oneself."""
        for name in dict.fromkeys(name for pair in pairs for name in pair):
            self._check_known(name)
        if not pairs or any(sender == recipient for sender, recipient in pairs):
            raise Misuse("A link joins two different participants, and a partition has groups that do not overlap")
        return self._traffic.impose(pairs, policy, lease)

    def lift(self, lease: int) -> None:
        if lease not in self._traffic.leases:
            raise Misuse(f"The fault {lease} is not in force")
        self._traffic.lift(lease)

    @contextmanager
    def _scoped(self, pairs: list[Pair], policy: Policy) -> Iterator[None]:
        lease = self.impose(pairs, policy)
        try:
            yield
        finally:
            self.lift(lease)

    def _on(self, sender: Who, recipient: Who, policy: Policy) -> Scope:
        return self._scoped([(name_of(sender), name_of(recipient))], policy)

    def disable(self, sender: Who, recipient: Who) -> Scope:
        return self._on(sender, recipient, Disable())

    def hold(self, sender: Who, recipient: Who) -> Scope:
        return self._on(sender, recipient, Hold())

    def delay(self, sender: Who, recipient: Who, by: Duration) -> Scope:
        return self._on(sender, recipient, Delay(duration_ms(by)))

    def jitter(self, sender: Who, recipient: Who, up_to: Duration) -> Scope:
        return self._on(sender, recipient, Jitter(duration_ms(up_to)))

    def lose(self, sender: Who, recipient: Who, rate: float) -> Scope:
        return self._on(sender, recipient, Loss(rate))

    def shape(self, sender: Who, recipient: Who, decide: Decide, description: str) -> Scope:
        return self._on(sender, recipient, Custom(decide, description))

    def partition(self, *groups: Iterable[Who], hold: bool = False) -> Scope:
        """Between groups, messages are dropped; or with `hold`, they wait for the block's end."""
        return self._scoped(across(groups), Hold() if hold else Disable())
