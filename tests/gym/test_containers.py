"""Playing in a container. The real ones run when GYM_TEST_BASE_IMAGE names an image with Python."""

import os
import shutil
import signal
import subprocess
import sys
from importlib import resources
from pathlib import Path

import pytest

from gym.containers.outside import write_context
from tests.processes import announced, eventually, has_ended
from tests.resident.model_server import answering

BASE = os.environ.get("GYM_TEST_BASE_IMAGE", "")
for_real = pytest.mark.skipif(not BASE, reason="GYM_TEST_BASE_IMAGE is not set")
CONTAINED = "--container", "--base-image", BASE, "--json"


def test_the_context_holds_the_products_code_and_nothing_of_the_users(tmp_path, monkeypatch):
    """In a clone, someone may have worked inside a package's folder."""
    package = shutil.copytree(resources.files("sandboxes"), tmp_path / "sandboxes")
    for stray in ".env", ".hidden/keys.py", "store.db", "out/report.html", "mara/hearth.jsonl", "mara/key.pem":
        (package / stray).parent.mkdir(parents=True, exist_ok=True)
        (package / stray).write_text("KEY=private")
    (package / "added.py").touch()
    installed = resources.files
    monkeypatch.setattr(resources, "files", lambda name: package if name == "sandboxes" else installed(name))
    (context := tmp_path / "context").mkdir()
    write_context(context)
    assert {path.name for path in context.iterdir()} == {"Dockerfile", "requirements.txt", "product"}
    assert (context / "product/sandboxes/added.py").is_file()
    assert (context / "product/sandboxes/prelude/run.js").is_file()
    assert "mini-racer==" in (context / "requirements.txt").read_text()
    assert [file for file in context.rglob("*") if file.is_file() and b"KEY=private" in file.read_bytes()] == []


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_the_container_and_its_image_are_removed_however_the_command_ends(project, how):
    engine = project / "podman"
    engine.write_text(f"#!/bin/sh\necho $1 >> {project}/calls\n[ $1 != run ] || {{ echo $$ > pid; exec sleep 600; }}\n")
    engine.chmod(0o700)
    env = os.environ | {"PATH": f"{project}:{os.environ['PATH']}"}
    with subprocess.Popen([Path(sys.executable).with_name("gym"), "--container"], env=env) as gym:
        try:
            client = announced()
        finally:
            gym.send_signal(how)
    eventually(
        lambda: has_ended(client) and Path("calls").read_text().split() == ["build", "run", "container", "image"]
    )


def test_without_an_engine_it_says_what_to_install(command):
    command("gym")
    done = command("gym", "--container", "--json", env=os.environ | {"PATH": str(Path(sys.executable).parent)})
    assert (done.returncode, done.document["error"]["code"]) == (3, "container_failed")
    assert "Podman or Docker" in done.document["error"]["message"]
    assert len(list(Path(".runs/gym").iterdir())) == 1


@for_real
@pytest.mark.parametrize("episode", ["footbridge", "federated-journey"])
def test_a_container_tells_the_hosts_story(command, episode):
    here = command("gym", "--episode", episode, "--json").document
    there = command("gym", "--episode", episode, *CONTAINED, timeout=900).document
    assert (there["verdict"], there["digest"], there["routines"]) == ("passed", here["digest"], here["routines"])
    assert (here["fidelity"]["container"], there["fidelity"]["container"]) == (False, True)
    assert Path(there["report"]).is_file()
    assert command("gym", "replay", there["ledger"]).returncode == 0


@for_real
def test_a_models_settings_enter_at_run_time(command, monkeypatch):
    with answering() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "only-now")
        done = command("gym", "--episode", "resident-model", "--model", "fake", *CONTAINED, timeout=900)
    assert done.document["fidelity"]["model_calls"] == len(server.seen) > 0
    assert server.seen[0].headers["authorization"] == "Bearer only-now"


@for_real
def test_a_batchs_own_mind_sees_neither_the_hosts_files_nor_its_environment(command, project, monkeypatch):
    monkeypatch.setenv("PRIVATE", "1")
    Path("mind.py").write_text(
        "import os\n"
        "def decide(seen):\n"
        f"    print('SAW', os.path.exists({str(project)!r}), 'PRIVATE' in os.environ)\n"
        "    return {'choice': 'wait'}\n"
    )
    command("gym", "batch", "--arm", "own=python:mind.py:decide", "--seeds", 1, "--out", "out", *CONTAINED, timeout=900)
    [log] = Path("out").glob("members/*/log.txt")
    assert set(log.read_text().splitlines()) == {"SAW False False"}
