import json
import os
import re
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from typer.main import get_command

from gym import play
from gym.cli import app
from gym.episodes.events import CATALOG
from gym.kernel.events import ProgramInterrupted
from gym.kernel.ledger import Ledger
from gym.reports.text import print_record, print_summary
from tests.gym.episodes import COURT, push_shy_speak, staged


def test_it_plays_in_a_new_folder_and_gives_one_digest_in_any_process(command):
    text, late = command("gym"), command("gym", "--no-stream")
    assert late.stdout.splitlines()[:-1] == text.stdout.splitlines()[:-1]
    elsewhere = os.environ | {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "WORKBENCH_STORE": "other.db"}
    done = command("gym", "--json", "--episode", "footbridge", "--seed", 0, env=elsewhere)
    result = done.document
    assert (text.returncode, done.returncode, text.stderr, done.stderr) == (0, 0, "", "")
    assert "Day 1 09:00:05  Ivo says “I hear you, Mara.” at Willow Court. Mara hears it.\n" in text.stdout
    assert "footbridge passed: 7 of 7 checks hold" in text.stdout
    assert result["digest"][:12] in text.stdout
    assert (result["episode"], result["verdict"]) == ("footbridge", "passed")
    assert result["checks"][1] == {"name": "Ivo answers", "passed": True}
    assert set(result["routines"]) == {"footbridge", "listener", "move", "speak"}
    assert result["fidelity"]["effectors"] == {"speak": 2, "move": 1}
    assert Path(result["report"]).parent.parent == Path(".runs/gym").absolute()


def test_a_users_own_effector_is_named_with_the_command_that_goes_back(bench, command):
    push_shy_speak(bench)
    text, done = command("gym"), command("gym", "--json")
    assert (text.returncode, done.returncode, done.document["replaced"]) == (1, 1, ["speak"])
    assert "  FAIL  Ivo answers\n        saw []\n" in text.stdout
    assert command(*text.stdout.split("`")[1].split()).returncode == 0
    assert play(bench).verdict == "passed"


def test_an_edited_folder_that_does_not_run_is_noted_but_not_in_public_files(bench, capsys):
    push_shy_speak(bench)
    with Path("own/speak/routine.ts").open("a") as source:
        source.write("// edited\n")
    result = play(bench)
    print_summary(result)
    [note] = result.document()["notes"]
    assert "own/speak" in note
    assert note in capsys.readouterr().out
    assert not any("own/speak" in file.read_text() for file in Path(result.ledger).glob("*.*"))


def test_an_error_a_refusal_and_a_host_failure_have_their_statuses(bench, command):
    done = command("gym", "--json", "--episode", staged(bench, ""))
    assert (done.returncode, done.document["verdict"], done.document["problem"]["code"]) == (1, "error", "no_checks")
    done = command("gym", "--json", "--episode", "nowhere")
    assert (done.returncode, done.document["error"]["code"]) == (2, "not_found")
    Path(".runs").rename("moved")
    Path(".runs").touch()
    done = command("gym", "--json", "--episode", "story")
    assert (done.returncode, done.document["error"]["code"], done.stderr) == (3, "ledger_failed", "")


def test_ctrl_c_seals_the_ledger_and_writes_no_report(bench):
    # It says more than a pipe holds, so it cannot end before the signal.
    story = staged(bench, COURT + 'for (;;) await mara.speak("x".repeat(2000));')
    line = [Path(sys.executable).with_name("gym"), "--episode", story]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"laid out" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    [folder] = Path(".runs/gym").iterdir()
    assert (process.returncode, errors.strip()) == (130, b"")
    assert {file.name for file in folder.iterdir()} == {"manifest.json", "records.jsonl", "completion.json", "private"}
    assert list(Ledger(folder, CATALOG))[-1].event == ProgramInterrupted()


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-c", "from gym.cli import main; main()", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--episode" in done.stdout
    assert "typer" in imported
    assert not imported & {"fastapi", "sqlalchemy", "pydantic", "httpx2", "jinja2", "openai", "rich", "py_mini_racer"}


def test_the_timeline_streams_while_the_episode_plays(bench):
    sealed = []
    play(bench, watch=lambda record: sealed.append(any(Path(".runs").rglob("completion.json"))))
    assert set(sealed) == {False}


def test_speech_stays_text_in_the_terminal(bench, capsys):
    name = "<img src=x onerror=alert(1)>"
    words = "</div><script>alert(1)</script> {{ 7 * 7 }} &amp; \x1b[2J\r\u202e\nstory passed"
    story = f"""const name = {json.dumps(name)}, words = {json.dumps(words)};
    await gym.town({{ places: [name] }});
    await (await gym.actor(name, {{ at: name }})).speak(words);
    console.log(words);
    gym.check(words, false, words);"""
    result = play(bench, staged(bench, story), watch=print_record)
    print_summary(result)
    printed = capsys.readouterr().out
    assert "<script>alert(1)</script> {{ 7 * 7 }} &amp; \\x1b[2J\\r\\u202e\\nstory passed” at <img" in printed
    assert not set(printed) & set("\x1b\r\u202e")
    assert "\nstory passed" not in printed


def test_a_mind_that_prints_spoils_no_json_and_a_malformed_action_is_no_decision(command):
    Path("me.py").write_text(
        "def wrong(seen):\n    print('thinking')\n"
        "    return {'choice': 'act', 'action': 'speak', 'input': {'txt': 'hi'}}\n"
    )
    done = command("gym", "--episode", "resident-model", "--mind", "Mara=python:me.py:wrong", "--json")
    failed = [(check["name"], check["saw"]) for check in done.document["checks"] if not check["passed"]]
    assert failed == [("The mind cast as Mara gives a usable decision", ["invalid_input"])]
    assert "thinking" in done.stderr


def test_help_lists_every_command_under_a_heading_and_version_needs_no_project(command):
    shown = command("gym", "--help").stdout
    listed = re.findall(r"^  ([a-z]+)  ", shown, re.MULTILINE)
    assert (listed[0], sorted(listed)) == ("list", sorted(get_command(app).commands))
    assert "Other commands" not in shown
    assert command("gym", "--version").stdout == f"gym {version('routine-workbench')}\n"


def test_the_towns_and_the_residents_commands_are_reached_from_gym(command):
    Path("town.yaml").write_text("format: 1\nname: Town\nplaces: [Court]")
    made = command("gym", "resident", "create", "Wren", "--host-key", "host.key", "--json").document
    assert command("python", "-m", "resident", "show", "Wren", "--json").document["public_key"] == made["public_key"]
    assert command("gym", "town", "admit", "town.yaml", "Wren", made["public_key"]).stdout == "Wren is admitted.\n"
    assert "Usage: gym town serve" in command("gym", "town", "serve", "--help").stdout
    assert command("gym", "resident", "show", "nowhere").returncode == 2
