import json
import subprocess
import sys
from pathlib import Path

from tests.resident.answering import act, answering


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
            plan = {"choice": "continue", "activity": "secret", "return_in_s": 1}
            told = ""
            with answering(plan, act("go-home")) as server:
                Path("mind.json").write_text(json.dumps(server.mind))
                line = [sys.executable, "-m", "resident", *host, "--mind", "file:mind.json", "--join", "--poll", "0.05"]
                with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as hosting:
                    try:
                        while "is at home" not in told and (more := hosting.stdout.readline()):
                            told += more
                    finally:
                        hosting.terminate()
                        told += hosting.communicate(timeout=30)[0]
        finally:
            town.terminate()
    assert (hosting.returncode, len(server.seen)) == (0, 2)
    assert "makes a private appointment" in told
    assert "secret" not in told
    assert resident("export", "Ivo", "ivo.json").returncode == 0
    moved = resident("import", "ivo.json", "moved", "--identity", "Ivo/identity.json", "--host-key", "key")
    assert moved.document["public_key"] == key
    assert resident("show", "moved").document["attachment"] == "hearth"
