"""How real a run was. Every figure is counted from its ledger, so a part that never ran is not claimed."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct, field

from gym.kernel.ledger import Record
from gym.towns.events import RequestServed, TownClosed
from resident.events import Decided, RoutineRan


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


def measure(records: Iterable[Record]) -> Fidelity:
    found = Fidelity()
    for record in records:
        match record.event:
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
            case Decided(mind=mind):
                found.decisions[mind] += 1
            case RoutineRan(role="effector", routine=name):
                found.effectors[name] += 1
    return found
