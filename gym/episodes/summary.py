"""How real a run was. Every figure is counted from its ledger, so a part that never ran is not claimed."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct, convert, field

from gym.episodes.events import Restored, unwrapped
from gym.kernel.ledger import Record
from gym.participants.events import Crashed, HostStarted, ProcessKilled
from gym.towns.events import NodeStarted, RequestServed, TownClosed
from resident.events import (
    ActionFailed,
    Attached,
    Decided,
    Discarded,
    InferenceEnded,
    MindFailed,
    ReplyRecalled,
    RoutineRan,
)


class Fidelity(Struct):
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
    prompt_tokens: int | None = 0  # None once a call has gone uncounted
    completion_tokens: int | None = 0
    recalled_replies: int = 0
    crashes: Counter[str] = field(default_factory=Counter)  # by point
    killed_processes: int = 0
    restores: int = 0
    nodes: Counter[str] = field(default_factory=Counter)  # a federation's processes
    container: bool = False  # known to whoever started one, and not to the ledger

    @property
    def turns(self) -> int:
        """The activations in which a mind answered, well or badly."""
        return self.decisions.total() + self.discarded + self.mind_failures["resident"]

    @property
    def unusable_turns(self) -> int:
        return self.mind_failures["resident"] + self.malformed_actions

    def count(self, call: InferenceEnded) -> None:
        self.model_calls += 1
        self.failed_model_calls += call.failure is not None
        self.served_by.update(filter(None, [call.served_by]))
        if call.charged:  # otherwise it was turned away, and used nothing
            self.prompt_tokens = _sum(self.prompt_tokens, call.prompt_tokens)
            self.completion_tokens = _sum(self.completion_tokens, call.completion_tokens)


def as_counter(_: type, counts: object) -> Counter[str]:
    """The hook with which msgspec decodes a Fidelity."""
    return Counter(convert(counts, dict[str, int]))


def _sum(total: int | None, more: int | None) -> int | None:
    return None if total is None or more is None else total + more


def measure(records: Iterable[Record]) -> Fidelity:
    found = Fidelity()
    for record in records:
        match unwrapped(record.event):
            case ReplyRecalled():
                found.recalled_replies += 1
            case Crashed(point=point):
                found.crashes[point] += 1
            case ProcessKilled(status=status):
                found.killed_processes += status < 0
            case NodeStarted() as node:
                found.nodes["town" if node.town else "directory"] += 1
            case Restored():
                found.restores += 1
            case RequestServed() as request:
                found.requests += 1
                found.refused_requests += 400 <= request.status < 500
                found.server_errors += request.status >= 500
                found.transports[request.transport] += 1
                found.credentials[request.credential] += 1
            case TownClosed() as town:
                found.databases[town.database] += 1
                found.stamped_rows += town.stamped_rows
                found.off_clock_rows += town.off_clock_rows
            case Decided(mind=mind, choice=choice):
                found.decisions[mind] += 1
                found.choices[choice] += 1
            case Discarded():
                found.discarded += 1
            case MindFailed(fault=fault):
                found.mind_failures[fault] += 1
            case ActionFailed(reason="invalid_input"):
                found.malformed_actions += 1
            case HostStarted(own_process=own):
                found.hosts["child" if own else "inprocess"] += 1
            case Attached(resident=name, to=attachment):
                found.attachments[name] = attachment
            case InferenceEnded() as call:
                found.count(call)
            case RoutineRan(role="effector", routine=name):
                found.effectors[name] += 1
    return found
