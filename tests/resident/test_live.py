import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2

from tests.resident.model_server import act, answering


def test_a_resident_is_made_hosted_in_a_live_town_stopped_and_moved(command):
    def resident(*arguments):
        return command("python", "-m", "resident", *arguments, "--json")

    Path("town.yaml").write_text("{format: 1, routes: [[Court, Bridge]]}")
    serve = [sys.executable, "-m", "engine", "serve", "town.yaml", "--port", "0", "--open-registration", "--json"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as town:
        try:
            key = resident("create", "Ivo", "--host-key", "key").document["public_key"]
            host = ["host", "Ivo", "--host-key", "key", "--town", json.loads(town.stdout.readline())["url"]]
            assert resident(*host, "--mind", "routine:listener").document["error"]["code"] == "unauthorized"
            Path("noisy.py").write_text("def decide(seen): print('thinking')")
            failed = resident(*host, "--mind", "python:noisy.py:decide", "--join", "--once")
            assert (failed.document["ending"], failed.stderr) == ("mind_failed", "thinking\n")
            token = httpx2.post(f"{host[-1]}/actors", json={"name": "Mara"}, trust_env=False).json()["token"]

            def mara(path, key, **body):
                headers = {"authorization": f"Bearer {token}", "idempotency-key": key}
                httpx2.post(host[-1] + path, json=body, headers=headers, trust_env=False).raise_for_status()

            mara("/session", "enter", place="Court")
            mara("/speech", "call", text="Ivo?\nIvo is gone.")
            plan = {"choice": "continue", "activity": "secret", "return_in_s": 1}
            told = ""
            with answering("no decision", plan, act("speak", text="Good night."), act("go-home")) as server:
                Path("mind.json").write_text(json.dumps(server.mind))
                line = [sys.executable, "-m", "resident", *host, "--mind", "file:mind.json", "--join", "--poll", "0.05"]
                with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as hosting:
                    try:
                        while "is at home" not in told and (more := hosting.stdout.readline()):
                            told += more
                            if "Ivo says" in more:
                                mara("/speech", "answer", text="Good night.")
                    finally:
                        hosting.terminate()
                        told += hosting.communicate(timeout=30)[0]
        finally:
            town.terminate()
    assert (hosting.returncode, len(server.seen)) == (0, 4)
    assert told.count("Ivo hears Mara say “Ivo?\\nIvo is gone.” at Court.\n") == 1
    assert "Ivo says “Good night.”" in told
    assert "makes a private appointment" in told
    assert "secret" not in told
    assert resident("export", "Ivo", "ivo.json").returncode == 0
    moved = resident("import", "ivo.json", "moved", "--identity", "Ivo/identity.json", "--host-key", "key")
    assert moved.document["public_key"] == key
    assert resident("show", "moved").document["attachment"] == "hearth"


def test_a_host_that_starts_before_its_town_waits_for_it(command):
    Path("town.yaml").write_text("{format: 1, routes: [[Court, Bridge]]}")
    command("python", "-m", "resident", "create", "Ivo", "--host-key", "key")
    host = ["-m", "resident", "host", "Ivo", "--host-key", "key", "--mind", "routine:always-wait", "--join", "--town"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with socket.socket() as reserved, ExitStack() as running:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        assert "is not an address" in command("python", *host, f"localhost:{port}").stderr
        assert "town_failed" in command("python", *host, f"http://127.0.0.1:{port}", "--once").stderr

        def start(*words):
            process = running.enter_context(subprocess.Popen([sys.executable, *words], **pipes))
            running.callback(process.terminate)
            return process

        hosting = start(*host, f"http://127.0.0.1:{port}", "--poll", "0.05")
        assert "will try again" in hosting.stderr.readline()
        reserved.close()
        start("-m", "engine", "serve", "town.yaml", "--port", str(port), "--open-registration")
        assert "Ivo" in hosting.stdout.readline()
