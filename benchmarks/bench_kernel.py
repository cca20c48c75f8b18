"""Many agents in one run, and the ledger by itself."""

import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from figures import Figure

from gym import Catalog, Cluster, Endpoint, InProcess, RunSpec, Society, Story, execute

AGENTS = 1000
RECORDS = 200_000


class Noted(Story):
    tag = "bench.noted/v1"
    actor: str
    text: str
    number: int


def ring(messages: int) -> tuple[float, float]:
    """Each agent passes a message to the next once a second. Returns seconds a message, and the peak megabytes."""
    received = []

    async def neighbour(me: Endpoint) -> None:
        socket = await me.open(str((int(me.name) + 1) % AGENTS))
        for _ in range(messages // AGENTS):
            await socket.send("How are you?")
            received.append((await me.receive()).id)
            await me.sleep("1s")

    async def program(society: Society) -> float:
        start = time.perf_counter()
        await society.advance("1d")
        return time.perf_counter() - start

    seconds = execute(
        RunSpec("bench.ring/v1", program, agents={str(n): InProcess(neighbour) for n in range(AGENTS)})
    ).result()
    assert len(set(received)) == messages
    return seconds / messages, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


async def write_and_verify(society: Society) -> float:
    start = time.perf_counter()
    for number in range(RECORDS):
        society.emit(Noted(actor="Mara", text="Is anyone here?", number=number))
    assert sum(1 for _ in society.ledger) > RECORDS
    return (time.perf_counter() - start) / RECORDS


def measure() -> Iterator[Figure]:
    spec = RunSpec("bench.ledger/v1", write_and_verify, [Catalog(Noted)], cluster=Cluster(plan=None))
    yield Figure(
        "Append a record, then verify and decode it", execute(spec).result(), "30,000 a second", 1 / 30_000, within=1
    )
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        (few, _), (many, megabytes) = fresh.map(ring, [10_000, 100_000])
    yield Figure("A message among 1,000 agents, at 100,000", many, "at 10,000", few, within=1.2)
    yield Figure("That run's memory", megabytes, "the limit", 1024, within=1, unit="MB")
