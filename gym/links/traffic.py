"""The laws of links. Among the policies on one, the first drop wins, then any hold, then delays add up.

A released message is judged again. No message overtakes an earlier one between the same two participants.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from engine.delivery import Delivery
from gym.kernel.run import Run
from gym.kernel.schedule import Scheduled
from gym.links import events
from gym.links.policies import DELIVER, HOLD, Crossing, Disable, Policy, Verdict, combined, draw

Pair = tuple[str, str]
KINDS = {"speech": "speech", "letters": "letter", "messages": "message"}


@dataclass
class Link:
    policies: dict[int, Policy] = field(default_factory=dict)  # by lease, oldest first
    flying: deque[tuple[int, Delivery]] = field(default_factory=deque)  # each with the instant at which it arrives
    held: list[tuple[int, Delivery]] = field(default_factory=list)  # each with its turn; these come after all that fly

    def is_down(self) -> bool:
        return Disable() in self.policies.values()


class Traffic:
    def __init__(self, run: Run, hand_over: Callable[[list[Delivery]], None]) -> None:
        self.links: dict[Pair, Link] = {}
        self.leases: dict[int, list[Pair]] = {}
        self.leased = self.ever_held = 0
        self._run = run
        self._hand_over = hand_over
        self._verdicts: dict[tuple[str, int, int], Verdict] = {}
        run.on("link.arrival", self._arrive, retries=0)

    def lets_through(self, delivery: Delivery) -> bool:
        """The town's delivery policy. The change may yet fail, so what is kept back is taken in only by `take_in`."""
        if not (link := self.links.get(_pair(delivery))):
            return True
        verdict = self._judge(link, delivery)
        if verdict == DELIVER and not link.flying:
            return True
        self._verdicts[delivery.kind, delivery.message, delivery.recipient.id] = verdict
        return False

    def take_in(self, deliveries: list[Delivery]) -> None:
        for one in deliveries:
            self._apply(self.links[_pair(one)], one, self._verdicts.pop((one.kind, one.message, one.recipient.id)))

    def impose(self, pairs: list[Pair], policy: Policy, lease: int | None = None) -> int:
        """Returns a lease, for `lift`. One that is given is not counted, so later faults keep their draws."""
        if lease is None:
            lease = self.leased = self.leased + 1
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
            if not isinstance(policy := link.policies.pop(lease), Disable):
                self._run.emit(events.LinkPolicyCleared(sender=sender, recipient=recipient, policy=str(policy)))
            elif not link.is_down():
                self._run.emit(events.LinkUp(sender=sender, recipient=recipient))
            released += link.held
            link.held = []
        # In the order of their sending, so that a healed partition does not sort a conversation by speaker.
        for turn, delivery in sorted(released):
            link = self.links[_pair(delivery)]
            if (verdict := self._judge(link, delivery)).held:
                link.held.append((turn, delivery))
            else:
                self._apply(link, delivery, verdict)

    def _judge(self, link: Link, delivery: Delivery) -> Verdict:
        message, now_ms = (*_pair(delivery), KINDS[delivery.kind], delivery.message), self._run.clock()
        verdict = combined(
            policy(Crossing(*message, delivery.content, now_ms, draw(self._run.seed, lease, *message)))
            for lease, policy in link.policies.items()
        )
        return HOLD if link.held and verdict.dropped is None else verdict

    def _apply(self, link: Link, delivery: Delivery, verdict: Verdict) -> None:
        now_ms, emit, about = self._run.clock(), self._run.emit, _about(delivery)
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
