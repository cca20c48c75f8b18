"""Stopping `serve` or `mcp` while a run that has written waits for a slow service."""

import json
import queue
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import psutil
import pytest

from tests.builders import live
from tests.http_server import serving

BODY = """
for (const path of ["first", "second"]) {
  await host.call("files.write", {root: "data", path, text: ""});
  await host.call("http.request", {service: "slow", path});
}
return "done";
"""


class SlowService:
    def __init__(self):
        self.asked, self.answers = queue.Queue(), queue.Queue()

    def respond(self, request):
        self.asked.put(request.path)
        return 200, {}, self.answers.get(timeout=60)

    def wait_for(self, path):
        assert self.asked.get(timeout=60) == path

    def answer(self):
        self.answers.put({})


@pytest.fixture
def slow(bench):
    service = SlowService()
    with serving(service.respond) as server:
        bench.grant_http("slow", server.url)
        bench.grant_files("data", ".", write=True)
        live(bench, BODY, capabilities=["files.write", "http.request"])
        yield service
        service.answer()


def start_serve(process, threads, version):
    process.address = json.loads(process.stdout.readline())
    url, headers = f"{process.address['url']}/api/run", {"authorization": f"Bearer {process.address['token']}"}
    body = {"name": "probe", "input": 1}
    reply = threads.submit(httpx2.post, url, json=body, headers=headers, trust_env=False, timeout=60)
    return lambda: reply.result().json()


def start_mcp(process, threads, version):
    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    send(id=1, method="initialize", params=client)
    process.stdout.readline()
    send(method="notifications/initialized")
    arguments = {"name": "probe", "input": 1, "expected_version": version}
    send(id=2, method="tools/call", params={"name": "run", "arguments": arguments})
    return lambda: json.loads(json.loads(process.stdout.readline())["result"]["content"][0]["text"])


@pytest.fixture
def stopped(request, bench, slow):
    """A server that has been told to stop, after the run's first write. `result` waits for the caller's answer."""
    words, start = {"serve": (["serve", "--port", "0", "--json"], start_serve), "mcp": (["mcp"], start_mcp)}[
        request.param
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    line = [Path(sys.executable).with_name("workbench"), *words]
    with ThreadPoolExecutor(1) as threads, subprocess.Popen(line, text=True, **pipes) as process:
        try:
            process.result = start(process, threads, bench.show("probe").version)
            slow.wait_for("/first")
            process.terminate()
            assert "Waiting for run" in process.stderr.readline()
            assert "made: files.write data:first" in process.stderr.readline()
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("stopped", ["serve", "mcp"], indirect=True)
def test_the_run_finishes_and_its_caller_gets_the_result(bench, slow, stopped):
    for process in *psutil.Process(stopped.pid).children(), stopped:  # as systemd does. It is the server's second
        process.terminate()
    slow.answer()
    slow.answer()
    result = stopped.result()
    assert (result["outcome"]["output"], stopped.wait(60), stopped.stderr.read()) == ("done", 130, "")
    assert [(run.run, run.status) for run in bench.history("probe").runs] == [(result["run"], "completed")]
    assert bench.replay(result["run"]).same


@pytest.mark.parametrize(
    ("stopped", "how"),
    [("serve", signal.SIGKILL), ("serve", signal.SIGINT), ("mcp", signal.SIGINT)],
    indirect=["stopped"],
)
def test_a_server_that_may_not_wait_leaves_every_write_in_the_history(bench, slow, stopped, how):
    slow.answer()
    slow.wait_for("/second")
    stopped.send_signal(how)
    stopped.wait(60)
    [run] = bench.history("probe").runs
    outcome = bench.trace(run.run).trace.outcome
    assert (run.status, outcome.code, "Traceback" in stopped.stderr.read()) == ("interrupted", "interrupted", False)
    assert bench.replay(run.run).outcome == outcome
    assert outcome.message.splitlines()[1:] == ["  made: files.write data:first", "  made: files.write data:second"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("words", [["serve", "--port", "0"], ["mcp"]])
def test_one_signal_ends_an_idle_server(bench, words, how):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([Path(sys.executable).with_name("workbench"), *words], text=True, **pipes) as process:
        try:
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=process.stdin, flush=True)
            assert process.stdout.readline()
            process.send_signal(how)
            assert (process.wait(60), process.stderr.read()) == (130, "")
        finally:
            process.kill()


@pytest.mark.parametrize("stopped", ["serve"], indirect=True)
def test_the_port_is_free_for_the_next_server_while_the_run_goes_on(stopped):
    port = httpx2.URL(stopped.address["url"]).port
    socket.create_server(("127.0.0.1", port)).close()
    assert stopped.poll() is None


@pytest.mark.parametrize("stopped", ["mcp"], indirect=True)
def test_a_run_finishes_after_its_agent_has_gone(bench, slow, stopped):
    stopped.stdin.close()
    slow.answer()
    slow.answer()
    stopped.wait(60)
    assert [run.status for run in bench.history("probe").runs] == ["completed"]
