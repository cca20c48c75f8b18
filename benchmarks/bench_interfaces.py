"""What running a small routine costs through each interface, compared with an interface that does nothing."""

import json
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import cycle
from typing import Any

from bench_sandbox import WORDS, activate, word_cases
from figures import Figure, in_turn
from interfaces import Call, Caller, over_http, over_mcp

from workbench import Workbench

CALLS, ALLOWANCE = 300, 0.001


def beside_bare(work: str, ours: Call, operation: str, arguments: dict[str, Any], bare: Call) -> Figure:
    reply = ours(operation, arguments)
    assert json.loads(reply)["outcome"]["status"] == "completed"
    calls = partial(ours, operation, arguments), partial(bare, "carry", {"arguments": arguments, "size": len(reply)})
    taken, floor = in_turn(*(lambda call=call: [call() for _ in range(CALLS)] for call in calls), each=CALLS)
    return Figure(work, taken, "an empty request", floor, within=round(1 + ALLOWANCE / floor, 2))


def swaps(bench: Workbench, url: str, token: str) -> Figure:
    """Swap versions under load. Each returns its own number, so a reply that names the wrong one is detected."""
    contract = {"name": "swapped", "description": "Its own number.", "input_schema": {}, "output_schema": {}}
    task = bench.prepare({"contract": contract, "cases": [{"name": "one", "input": 0, "expected": {"output": 0}}]}).task
    versions = [bench.submit(task, source=f"export default (n) => n * {number}").version for number in (1, 2)]
    for version in versions:
        bench.evaluate(version)
    active, done = bench.activate(versions[0]).version, threading.Event()

    def client() -> Counter[str]:
        endings: Counter[str] = Counter()
        with closing(Caller(url, token)) as call:
            while not done.is_set():
                shown = json.loads(call("show", {"name": "swapped"}))["version"]
                reply = json.loads(call("run", {"name": "swapped", "input": 1, "expected_version": shown}))
                if "error" in reply:
                    endings[reply["error"]["code"]] += 1
                elif reply["outcome"].get("output") == versions.index(reply["version"]) + 1:
                    endings["right"] += 1
                else:
                    endings["wrong"] += 1
        return endings

    with ThreadPoolExecutor(32) as threads:
        clients = [threads.submit(client) for _ in range(32)]
        for _, version in zip(range(100), cycle(versions[::-1])):
            done.wait(0.05)
            active = bench.activate(version, active).version
        done.set()
        endings = sum((one.result() for one in clients), Counter[str]())
    sound = endings["right"] + endings["stale_hint"]
    return Figure(
        "32 clients during 100 swaps", endings.total(), "right, or a stale hint", sound, within=1, unit="replies"
    )


def measure() -> Iterator[Figure]:
    [case] = word_cases(1, 0)
    with Workbench.open(project=".") as bench:
        activate(bench, "words", WORDS, [case])
        asked = {"input": case["input"], "expected_version": bench.show("words").version}
        token = bench.create_token("benchmark", "run").token or ""
        with over_http() as (url, bare):
            yield beside_bare("A run over HTTP", Caller(url, token), "run", asked | {"name": "words"}, Caller(bare))
            yield swaps(bench, url, token)
    with over_mcp() as (tools, bare_tools):
        yield beside_bare("A run over MCP", tools, "run_words", asked, bare_tools)
