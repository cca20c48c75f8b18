"""What each resident has done, collected from the run's records so that an episode can check it."""

from collections import Counter, defaultdict

from msgspec import Struct, field

from engine.protocol.events import Event
from engine.protocol.speech import Speech
from gym.participants.events import Cast, Crashed, ReturnOffered
from resident import events


class Activation(Struct, omit_defaults=True):
    """One activation of a resident.

    `began` and `ended` are positions among all the run's wakings and decisions, so they show which activations
    overlapped.
    """

    at: str
    why: list[str]
    letters: list[int]
    began: int
    ended: int = 0
    read: str | None = None
    choice: str | None = None
    action: str | None = None
    outcome: str = ""
    reason: str | None = None


class Offer(Struct):
    """One attempt to wake a resident for its return."""

    appointment: str
    at: str
    outcome: str = "already_processed"  # until the resident wakes for it


class History(Struct):
    offers: list[Offer] = field(default_factory=list)
    crashes: list[str] = field(default_factory=list)
    model_calls: int = 0


class ActivationLog:
    def __init__(self) -> None:
        # `heard` and `activations` hold only what the episode has not yet asked for.
        self.heard: dict[str, list[Speech]] = defaultdict(list)
        self.activations: dict[str, list[Activation]] = defaultdict(list)
        self.usable: Counter[str] = Counter()
        self.failures: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)  # by fault and reason
        self.parts: dict[str, Cast] = {}  # each resident's latest casting, in a branch too
        self.recast: list[str] = []  # the parts that the operator has cast
        self.cast_midway: set[str] = set()
        self.histories: dict[str, History] = defaultdict(History)
        self.steps = 0

    def note(self, event: Event, at: str) -> None:
        """Update the histories and activations. It ignores the records of branches."""
        match event:
            case Cast(resident=name, midway=True):
                self.usable[name] = 0
                self.failures[name] = Counter()
                self.cast_midway.add(name)
            case ReturnOffered():
                self.histories[event.resident].offers.append(Offer(event.appointment, at))
            case Crashed():
                self.histories[event.resident].crashes.append(event.point)
            case events.InferenceStarted() | events.ReplyRecalled():
                self.histories[event.resident].model_calls += 1
            case events.Woke():
                offers = self.histories[event.resident].offers
                if offers and offers[-1].at == at and "return" in event.why:
                    offers[-1].outcome = "processed"
                self.steps += 1
                self.heard[event.resident] += event.heard
                self.activations[event.resident].append(Activation(at, event.why, event.letters, self.steps))
            case events.Consulted():
                self._amend(event.resident, read=event.source)
            case events.Decided():
                self._end(event.resident, outcome="done", choice=event.choice, action=event.action)
            case events.Discarded():
                self._end(event.resident, outcome="discarded", choice="act", action=event.action, reason=event.reason)
            case events.MindFailed():
                self._end(event.resident, outcome="undecided", reason=event.reason)
            case events.ActionFailed():
                self._amend(event.resident, outcome="refused", reason=event.reason)

    def forget_turns(self) -> None:
        """Reset the counts of turns at a fork, because minds are judged only on what follows it."""
        self.usable.clear()
        self.failures.clear()

    def count_for_verdict(self, event: Event) -> None:
        """Count what the minds are judged on. A branch's events count too."""
        if isinstance(event, Cast):
            self.parts[event.resident] = event
            if event.recast and event.resident not in self.recast:
                self.recast.append(event.resident)
        elif isinstance(event, events.Decided | events.Discarded):
            self.usable[event.resident] += 1
        elif isinstance(event, events.MindFailed):
            self.failures[event.resident][event.fault, event.reason] += 1
        elif isinstance(event, events.ActionFailed) and event.reason == "invalid_input":
            self.usable[event.resident] -= 1  # the decision before it did not fit the action's schema
            self.failures[event.resident]["resident", event.reason] += 1

    def _end(self, name: str, **fields: object) -> None:
        self.steps += 1
        self._amend(name, ended=self.steps, **fields)

    def _amend(self, name: str, **fields: object) -> None:
        """Set fields of the resident's latest activation, if it has one."""
        activations = self.activations[name]
        if activations:
            for key, value in fields.items():
                setattr(activations[-1], key, value)
