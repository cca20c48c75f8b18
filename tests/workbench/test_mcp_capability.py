"""mcp.SERVER.TOOL against a real server."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import live
from tests.processes import no_child_left
from workbench import Workbench

SERVER = [sys.executable, str(Path(__file__).with_name("notes_server.py"))]


@pytest.fixture
def caller(bench):
    body = "return host.call(`mcp.notes.${input}`, {text: '[1]'}).catch((e) => host.fail(e.code, e.message))"
    live(bench, body, capabilities=[f"mcp.notes.{tool}" for tool in ("look", "refuse", "crash", "other")])


@pytest.mark.usefixtures("caller")
def test_granted_tools_run_without_showing_their_secret(command, monkeypatch, capfd):
    monkeypatch.setenv("NOTES_KEY", "hunter2222")
    monkeypatch.setenv("OTHER_KEY", "not granted")
    options = ["--read-tool", "look", "--tool", "refuse", "--tool", "crash", "--secret-env", "NOTES_KEY"]
    assert command("workbench", "grant", "mcp", "notes", *options, "--", *SERVER).returncode == 0
    with no_child_left(), Workbench.open() as bench:
        assert bench.run("probe", "other").outcome.code == "denied"
        refusal = bench.run("probe", "refuse").outcome
        assert (refusal.code, "bad key [secret]" in refusal.message) == ("tool_error", True)
        crash = bench.run("probe", "crash")
        assert (crash.outcome.code, [write.state for write in crash.writes]) == ("unreachable", ["maybe"])
        assert bench.run("probe", "look").outcome.output == {"text": "[1]", "key": "[secret]", "other": ""}
    assert "hunter2222" not in capfd.readouterr().err


@pytest.mark.usefixtures("caller")
@pytest.mark.parametrize("words", [["/no/such/program"], [sys.executable, "-c", "exit('no settings')"]])
def test_a_server_that_does_not_start_has_written_nothing(bench, words):
    bench.grant_mcp("notes", words, tools=["look"])
    result = bench.run("probe", "look")
    assert (result.outcome.code, result.writes) == ("unreachable", ())
    assert "No such file" in result.outcome.message or "no settings" in result.outcome.message


@pytest.mark.usefixtures("caller")
def test_a_server_can_be_granted_by_url(bench):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with subprocess.Popen([*SERVER, str(port)], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as server:
        try:
            assert any("running on" in line for line in server.stderr)
            bench.grant_mcp("notes", url=f"http://127.0.0.1:{port}/mcp", read_tools=["look"])
            assert bench.run("probe", "look").outcome.output["text"] == "[1]"
        finally:
            server.kill()
