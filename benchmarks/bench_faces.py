"""What running a small routine costs through each face, beside a face that does nothing."""

import http.client
import json
import os
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal
from bench_sandbox import WORDS, activate, word_cases
from figures import Figure, in_turn
from mcp import Client, StdioServerParameters

from workbench import Workbench

WORKBENCH = [str(Path(sys.executable).with_name("workbench"))]
BARE = [sys.executable, str(Path(__file__).with_name("bare_faces.py"))]
CALLS, ALLOWANCE = 300, 0.001


class Caller:
    def __init__(self, url: str, token: str = "") -> None:
        self._connection = http.client.HTTPConnection(url.removeprefix("http://"))
        self._headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
        self.close = self._connection.close

    def __call__(self, operation: str, **arguments: object) -> Any:
        self._connection.request("POST", f"/api/{operation}", json.dumps(arguments).encode(), self._headers)
        return json.loads(self._connection.getresponse().read())


@contextmanager
def serving(command: list[str]) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline()
        finally:
            server.terminate()


def beside_bare(work: str, ours: partial[Any], bare: partial[Any]) -> Figure:
    taken, floor = in_turn(*(lambda call=call: [call() for _ in range(CALLS)] for call in (ours, bare)), each=CALLS)
    return Figure(work, taken, "one that only answers", floor, within=round(1 + ALLOWANCE / floor, 2))


def swaps(bench: Workbench, url: str, token: str) -> Figure:
    """Each version answers with its own number, so a reply that names the wrong one shows."""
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
                reply = call("run", name="swapped", input=1, expected_version=call("show", name="swapped")["version"])
                if "error" in reply:
                    endings[reply["error"]["code"]] += 1
                else:
                    endings[
                        "right" if reply["outcome"].get("output") == versions.index(reply["version"]) + 1 else "wrong"
                    ] += 1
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
    os.environ["WORKBENCH_STORE"] = store = str(Path("faces.db").resolve())
    with Workbench.open(store, ".") as bench:
        activate(bench, "words", WORDS, [case])
        asked = {"input": case["input"], "expected_version": bench.show("words").version}
        token = bench.create_token("benchmark", "run").token or ""
        with serving([*WORKBENCH, "serve", "--port", "0", "--json"]) as ours, serving([*BARE, "http"]) as bare:
            url = json.loads(ours)["url"]
            run = partial(Caller(url, token), "run", name="words", **asked)
            assert run()["outcome"]["status"] == "completed"
            yield beside_bare("A run over HTTP", run, partial(Caller(bare.strip()), "run", name="words", **asked))
            yield swaps(bench, url, token)
    with start_blocking_portal() as portal:
        clients = [
            Client(StdioServerParameters(command=one[0], args=[*one[1:], "mcp"], env=dict(os.environ)))
            for one in (WORKBENCH, BARE)
        ]
        with portal.wrap_async_context_manager(clients[0]), portal.wrap_async_context_manager(clients[1]):
            tools = [partial(portal.call, client.call_tool, "run_words", asked) for client in clients]
            assert not any(tool().is_error for tool in tools)
            yield beside_bare("A run over MCP", *tools)
