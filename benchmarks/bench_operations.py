"""Each operation through each interface, on an input and on ones ten and a hundred times larger."""

from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from itertools import count
from pathlib import Path

from figures import Figure, growing, in_turn
from interfaces import WORKBENCH_LIBRARIES, Call, command, importing, over_http, over_mcp, post_once
from jobs import Job, jobs

from workbench import Workbench

SIZES = 100, 1000, 10_000


def through_each(job: Job, remotes: dict[str, list[Call]]) -> Iterator[Figure]:
    """Compare each interface with the Python call plus an empty request of the same size, or an empty start."""
    attempts, sizes = count(), dict.fromkeys(remotes, 0)

    def ask(interface: str) -> None:
        assert job.request
        reply = remotes[interface][0](*job.request(next(attempts)))
        assert not reply.startswith(b'{"error"'), reply
        sizes[interface] = len(reply)

    def carry(interface: str) -> None:
        assert job.request
        remotes[interface][1]("carry", {"arguments": job.request(0)[1], "size": sizes[interface]})

    pairs: dict[str, list[Callable[[], object]]] = {"Python": [lambda: job.python(next(attempts)), job.floor]}
    if line := job.command:
        pairs["command"] = [lambda: command("workbench", *line(next(attempts))), importing(WORKBENCH_LIBRARIES)]
    pairs |= {interface: [partial(ask, interface), partial(carry, interface)] for interface in remotes if job.request}
    python, floor, *times = in_turn(*(work for pair in pairs.values() for work in pair), rounds=3)
    yield Figure(f"{job.work}: Python", python, job.beside, floor)
    for interface, ours, bare in zip(list(pairs)[1:], times[::2], times[1::2], strict=True):
        yield Figure(f"{job.work}: {interface}", ours, f"Python plus an empty {interface} interface", python + bare)


def at_size(size: int) -> Iterator[Figure]:
    Path(str(size)).mkdir()
    with chdir(str(size)), Workbench.open(project=".") as bench:
        command("workbench", "init")
        token = bench.create_token("benchmark", "author").token or ""
        with over_http() as urls, over_mcp() as tools:
            remotes: dict[str, list[Call]] = {"HTTP": [partial(post_once, url, token) for url in urls], "MCP": tools}
            for job in jobs(bench, size):
                yield from through_each(job, remotes)


def measure() -> Iterator[Figure]:
    return growing(map(at_size, SIZES))
