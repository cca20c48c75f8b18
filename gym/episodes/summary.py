"""A run's totals, counted once while its records are written. They count only what really ran."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, Self

from msgspec import Struct, convert, field

from engine.protocol.events import Event, Story
from engine.protocol.presence import Entered, Left, Moved
from gym.episodes.events import BranchClosed, Forked, Restored, unwrapped
from gym.kernel.ledger import Record
from gym.participants.activations import ActivationLog
from gym.participants.events import Cast, Crashed, HostStarted, ProcessKilled
from gym.towns.events import NodeStarted, RequestServed, TownClosed
from resident.events import (
    ActionFailed,
    Attached,
    Decided,
    Discarded,
    InferenceEnded,
    InferenceStarted,
    MindFailed,
    ReplyRecalled,
    RoutineRan,
    Woke,
)

Blame = Literal["resident", "provider", "harness"]


class Fidelity(Struct):
    """Counts of what really ran."""

    requests: int = 0
    refused_requests: int = 0
    server_errors: int = 0
    transports: Counter[str] = field(default_factory=Counter)
    credentials: Counter[str] = field(default_factory=Counter)
    databases: Counter[str] = field(default_factory=Counter)
    stamped_rows: int = 0
    off_clock_rows: int = 0
    decisions: Counter[str] = field(default_factory=Counter)  # by mind
    effectors: Counter[str] = field(default_factory=Counter)
    choices: Counter[str] = field(default_factory=Counter)
    discarded: int = 0
    mind_failures: Counter[str] = field(default_factory=Counter)  # by whose fault
    malformed_actions: int = 0  # decisions whose input did not fit the effector's schema
    hosts: Counter[str] = field(default_factory=Counter)
    attachments: dict[str, str] = field(default_factory=dict)  # by resident, at the end
    model_calls: int = 0
    failed_model_calls: int = 0
    served_by: Counter[str] = field(default_factory=Counter)  # as the server named the model
    prompt_tokens: int | None = 0  # None if any reply did not give its token count
    completion_tokens: int | None = 0
    recalled_replies: int = 0
    crashes: Counter[str] = field(default_factory=Counter)  # by point
    killed_processes: int = 0
    restores: int = 0
    nodes: Counter[str] = field(default_factory=Counter)  # a federation's processes
    container: bool = False  # set by the code that started the container, since the ledger does not say

    @property
    def turns(self) -> int:
        """The number of activations in which a mind answered, whether or not the answer was usable."""
        return self.decisions.total() + self.discarded + self.mind_failures["resident"]

    @property
    def unusable_turns(self) -> int:
        return self.mind_failures["resident"] + self.malformed_actions

    def count(self, event: Event) -> None:
        match event:
            case ReplyRecalled():
                self.recalled_replies += 1
            case Crashed(point=point):
                self.crashes[point] += 1
            case ProcessKilled(status=status):
                self.killed_processes += status < 0
            case NodeStarted() as node:
                self.nodes["town" if node.town else "directory"] += 1
            case Restored():
                self.restores += 1
            case RequestServed() as request:
                self.requests += 1
                self.refused_requests += 400 <= request.status < 500
                self.server_errors += request.status >= 500
                self.transports[request.transport] += 1
                self.credentials[request.credential] += 1
            case TownClosed() as town:
                self.databases[town.database] += 1
                self.stamped_rows += town.stamped_rows
                self.off_clock_rows += town.off_clock_rows
            case Decided(mind=mind, choice=choice):
                self.decisions[mind] += 1
                self.choices[choice] += 1
            case Discarded():
                self.discarded += 1
            case MindFailed(fault=fault):
                self.mind_failures[fault] += 1
            case ActionFailed(reason="invalid_input"):
                self.malformed_actions += 1
            case HostStarted(own_process=own):
                self.hosts["child" if own else "inprocess"] += 1
            case Attached(resident=name, to=attachment):
                self.attachments[name] = attachment
            case InferenceEnded() as call:
                self._count_call(call)
            case RoutineRan(role="effector", routine=name):
                self.effectors[name] += 1

    def _count_call(self, call: InferenceEnded) -> None:
        self.model_calls += 1
        self.failed_model_calls += call.failure is not None
        if call.served_by:
            self.served_by[call.served_by] += 1
        if call.charged:  # otherwise the provider rejected the call, and it used no tokens
            self.prompt_tokens = _sum(self.prompt_tokens, call.prompt_tokens)
            self.completion_tokens = _sum(self.completion_tokens, call.completion_tokens)


def as_counter(_: type, counts: object) -> Counter[str]:
    """The msgspec `dec_hook` that decodes the counters of a Fidelity."""
    return Counter(convert(counts, dict[str, int]))


def _sum(total: int | None, more: int | None) -> int | None:
    return None if total is None or more is None else total + more


class RunSummary:
    """A run's totals. Call `note` with each record, in order. Records of branches count too, except where marked."""

    def __init__(self) -> None:
        self.fidelity = Fidelity()
        self.activations = ActivationLog()
        self.charged_tokens = 0
        self._thinking: dict[str, Blame] = {}  # for each resident that is deciding, who it is waiting for

        # Outside branches:
        self.story_length = 0
        self.prefix: str | None = None  # the digest of the story as far as the fork
        self.has_branches = False
        self.locations: dict[str, str | None] = {}  # of the residents; None outside the town
        self.retirements = 0
        self.accepted: Counter[str] = Counter()  # commands, by path
        self.refused: Counter[str] = Counter()  # requests, by status

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        """Count records that were written elsewhere, for example by a process that crashed."""
        summary = cls()
        for record in records:
            summary.note(record)
        return summary

    @property
    def minds(self) -> dict[str, str]:
        """The label of each resident's latest mind."""
        return {name: part.mind for name, part in self.activations.parts.items()}

    @property
    def waiting_for(self) -> Blame:
        """Who the run is waiting for now. If it waits for both a provider and a resident, this is the provider."""
        return min(self._thinking.values(), default="harness")

    def note(self, record: Record) -> Event:
        """Count a record, and return its event. For a branch's record, return the event inside it."""
        event = unwrapped(record.event)
        self.fidelity.count(event)
        self.activations.count_for_verdict(event)
        self._note_turn(event)
        self.activations.note(record.event, record.at)
        self._note_outside_branches(record.event)
        return event

    def _note_turn(self, event: Event) -> None:
        match event:
            case Woke(resident=name):
                self._thinking[name] = "resident"
            case InferenceStarted(resident=name):
                self._thinking[name] = "provider"
            case InferenceEnded(resident=name, charged=charged):
                self._thinking[name] = "resident"
                self.charged_tokens += charged
            case Decided(resident=name) | Discarded(resident=name) | MindFailed(resident=name):
                self._thinking.pop(name, None)

    def _note_outside_branches(self, event: Event) -> None:
        if isinstance(event, Story):
            self.story_length += 1
        match event:
            case RequestServed() as request:
                if request.status >= 400:
                    self.refused[str(request.status)] += 1
                elif request.method == "POST":
                    self.accepted[request.path] += 1
            case Forked(prefix=prefix):
                self.prefix = prefix
                self.activations.forget_turns()
            case BranchClosed():
                self.has_branches = True
            case Cast(resident=name):
                self.locations.setdefault(name, None)
            case Entered(actor=name, place=place) | Moved(actor=name, place=place) if name in self.locations:
                self.locations[name] = place
            case Left(actor=name) if name in self.locations:
                self.locations[name] = None
                self.retirements += 1
