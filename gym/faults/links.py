"""Faults on the links between participants, and the rules by which messages cross them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from itertools import permutations, product
from typing import Any, Protocol

from engine.delivery import Delivery
from gym.faults import events
from gym.faults.link_policies import (
    DELIVER,
    HOLD,
    Crossing,
    Custom,
    Decide,
    Delay,
    Disable,
    Hold,
    Jitter,
    Loss,
    Policy,
    Verdict,
    combined,
    draw,
)
from gym.kernel.durations import Duration, duration_ms
from gym.kernel.events import Misuse
from gym.kernel.run import Run, Scheduled

Pair = tuple[str, str]
KINDS = {"speech": "speech", "letters": "letter", "messages": "message"}


@dataclass
class Link:
    policies: dict[int, Policy] = field(default_factory=dict)  # by lease, oldest first
    flying: deque[tuple[int, Delivery]] = field(default_factory=deque)  # each with the instant at which it arrives
    held: list[tuple[int, Delivery]] = field(
        default_factory=list
    )  # each with its sequence number; these follow `flying`

    def is_down(self) -> bool:
        return Disable() in self.policies.values()


class Traffic:
    """The state of every link, with the messages that are delayed or held on it."""

    def __init__(self, run: Run, hand_over: Callable[[list[Delivery]], None]) -> None:
        self.links: dict[Pair, Link] = {}
        self.leases: dict[int, list[Pair]] = {}
        self.leased = self.ever_held = 0
        self._run = run
        self._hand_over = hand_over
        self._verdicts: dict[tuple[str, int, int], Verdict] = {}
        run.on("link.arrival", self._arrive, retries=0)

    def lets_through(self, delivery: Delivery) -> bool:
        """The town's delivery policy. It only notes its verdict, because the change may still be rolled back."""
        link = self.links.get(_pair(delivery))
        if not link:
            return True
        verdict = self._judge(link, delivery)
        if verdict == DELIVER and not link.flying:
            return True
        self._verdicts[delivery.kind, delivery.message, delivery.recipient.id] = verdict
        return False

    def take_in(self, deliveries: list[Delivery]) -> None:
        """Drop, hold or delay the deliveries that `lets_through` kept back, once their change is committed."""
        for one in deliveries:
            self._apply(self.links[_pair(one)], one, self._verdicts.pop((one.kind, one.message, one.recipient.id)))

    def impose(self, pairs: list[Pair], policy: Policy, lease: int | None = None) -> int:
        """Put a policy on the links, and return its lease: the number to give to `lift`.

        A `lease` from the caller does not advance the counter, so later faults keep their random numbers.
        """
        if lease is None:
            self.leased += 1
            lease = self.leased
        self.leases[lease] = list(dict.fromkeys(pairs))
        for sender, recipient in self.leases[lease]:
            link = self.links.setdefault((sender, recipient), Link())
            if not isinstance(policy, Disable):
                self._run.emit(events.LinkPolicySet(sender=sender, recipient=recipient, policy=str(policy)))
            elif not link.is_down():
                self._run.emit(events.LinkDown(sender=sender, recipient=recipient))
            link.policies[lease] = policy
        return lease

    def lift(self, lease: int) -> None:
        released = []
        for sender, recipient in self.leases.pop(lease):
            link = self.links[sender, recipient]
            policy = link.policies.pop(lease)
            if not isinstance(policy, Disable):
                self._run.emit(events.LinkPolicyCleared(sender=sender, recipient=recipient, policy=str(policy)))
            elif not link.is_down():
                self._run.emit(events.LinkUp(sender=sender, recipient=recipient))
            released += link.held
            link.held = []
        # In the order of their sending, so that a healed partition does not sort a conversation by speaker.
        for turn, delivery in sorted(released):
            link = self.links[_pair(delivery)]
            verdict = self._judge(link, delivery)
            if verdict.held:
                link.held.append((turn, delivery))
            else:
                self._apply(link, delivery, verdict)

    def _judge(self, link: Link, delivery: Delivery) -> Verdict:
        message = (*_pair(delivery), KINDS[delivery.kind], delivery.message)
        now_ms = self._run.clock()
        verdict = combined(
            policy(Crossing(*message, delivery.content, now_ms, draw(self._run.seed, lease, *message)))
            for lease, policy in link.policies.items()
        )
        return HOLD if link.held and verdict.dropped is None else verdict

    def _apply(self, link: Link, delivery: Delivery, verdict: Verdict) -> None:
        now_ms = self._run.clock()
        emit = self._run.emit
        about = _about(delivery)
        if verdict.dropped is not None:
            emit(events.LinkMessageDropped(**about, reason=verdict.dropped))
        elif verdict.held:
            self.ever_held += 1
            link.held.append((self.ever_held, delivery))
            emit(events.LinkMessageHeld(**about))
        elif not (verdict.delay_ms or link.flying):
            self._deliver(delivery)
        else:
            arrival = max(now_ms + verdict.delay_ms, link.flying[-1][0] if link.flying else 0)
            link.flying.append((arrival, delivery))
            self._run.schedule.add(arrival, "link.arrival", _pair(delivery))
            emit(events.LinkMessageDelayed(**about, delay_ms=arrival - now_ms))

    async def _arrive(self, event: Scheduled) -> None:
        sender, recipient = event.subject
        self._deliver(self.links[sender, recipient].flying.popleft()[1])

    def _deliver(self, delivery: Delivery) -> None:
        self._hand_over([delivery])
        self._run.emit(events.LinkMessageArrived(**_about(delivery)))


def _pair(delivery: Delivery) -> Pair:
    return delivery.sender.name, delivery.recipient.name


def _about(delivery: Delivery) -> dict[str, Any]:
    sender, recipient = _pair(delivery)
    return {"sender": sender, "recipient": recipient, "kind": KINDS[delivery.kind], "message": delivery.message}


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
        """Returns a lease for `lift`. Raises TownRefusal for an unknown name, and Misuse for a link to oneself."""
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
