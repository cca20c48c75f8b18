import json
import os
import random
import shutil
from pathlib import Path

import pytest

from gym import Impair, Recast, Say, Swap, fork, play, replay, resume, stop
from gym.episodes.events import CATALOG
from gym.episodes.summary import RunSummary
from gym.kernel.ledger import Ledger
from resident.hearth import folder, package
from tests.builders import refused
from tests.gym.episodes import public_text, push_shy_speak
from tests.resident.model_server import act, answering
from workbench.base.json_values import digest, encode


@pytest.mark.parametrize(
    "episode", ["lossy-footbridge", "material-day", "quiet-interval", "town-meeting", "willow-fork", "willow-week"]
)
def test_stopping_and_resuming_gives_the_uninterrupted_digest(bench, episode):
    whole = play(bench, episode, 3)
    steps = range(whole.steps + 1)
    for step in steps if os.environ.get("GYM_TEST_EVERY_STEP") else random.Random(episode).sample(steps, 3):
        resumed = resume(bench, stop(bench, episode, step, 3).checkpoint)
        assert (step, resumed.digest, resumed.checks) == (step, whole.digest, whole.checks)


def test_what_is_counted_during_a_run_is_what_its_ledger_adds_up_to(bench):
    resumed = resume(bench, stop(bench, "willow-fork", "before-return").checkpoint)
    for result in play(bench, "willow-fork"), resumed:
        summary = RunSummary.of(Ledger(result.ledger, CATALOG))
        assert (result.fidelity, result.minds) == (summary.fidelity, summary.minds)
        assert result.fidelity.restores > 0


def test_the_commands_need_no_store(bench, command, monkeypatch):
    whole, stopped = play(bench), command("gym", "--stop-at", 5, "--json").document
    monkeypatch.setenv("WORKBENCH_STORE", str(Path("empty.db").absolute()))
    assert command("gym", "resume", stopped["ledger"], "--json").document["digest"] == whole.digest
    assert "same digest" in command("gym", "replay", whole.ledger).stdout
    forked = command("gym", "fork", stopped["ledger"], "--say", "Mara", "<img src=x>")
    assert "first difference" in forked.stdout
    [page] = [file.read_text() for file in Path(".runs").rglob("fork.html")]
    assert "&lt;img src=x&gt;" in page
    assert "<img" not in page


def test_damage_substitution_and_a_full_target_are_refused_before_anything_is_written(bench):
    stopped = stop(bench, "willow-fork", "before-return")
    file, runs = Path(stopped.checkpoint), sorted(Path(".runs/gym").iterdir())
    text, [hearth] = file.read_bytes(), file.with_name("hearths").iterdir()
    with refused("would_overwrite"):
        resume(bench, file, into=stopped.ledger)
    file.write_bytes(text.replace(b'"seed":0', b'"seed":1'))
    with refused("corrupt"):
        resume(bench, file)
    envelope = json.loads(text)
    envelope["contents"]["snapshot"]["actors"][0]["name"] = "Eve"
    file.write_bytes(encode(envelope | {"digest": digest(encode(envelope["contents"]))}))
    with refused("wrong_identity", "Eve"):
        resume(bench, file)
    file.write_bytes(text)
    folder.create(Path("live"), "Mara", Path("host.key"))
    hearth.write_bytes(package.pack_idle(Path("live")))
    with refused("wrong_hearth"):
        resume(bench, file)
    with refused("not_synthetic"):
        package.install(package.unpack(hearth.read_bytes()), Path("copy"), Path("host.key"), as_fork=True)
    assert sorted(Path(".runs/gym").iterdir()) == runs
    assert b"Mend the net" not in encode(json.loads(text)["contents"]["snapshot"])


def test_kept_replies_replay_without_the_model_and_without_them_the_difference_is_named(bench):
    with answering(act("go-home"), act("go-home")) as server:
        kept, plain = (
            play(bench, "resident-model", minds={"Mara": server.mind}, keep_replies=keep) for keep in (True, False)
        )
        with refused("untrusted", "--trust"):
            replay(bench, plain.ledger)
        assert replay(bench, plain.ledger, trust=True).difference.after.event["choice"] == "wait"
    again = replay(bench, shutil.move(kept.ledger, "moved"))
    assert (again.digest, again.result.fidelity.model_calls, again.result.fidelity.recalled_replies) == (
        kept.digest,
        0,
        1,
    )
    assert Path("moved/private/replies.jsonl").stat().st_mode & 0o77 == 0
    assert "Sketch the willow" not in public_text(again.result)


def test_each_kind_of_change_parts_the_stories_and_replays(bench):
    whole, stopped = play(bench), stop(bench, "footbridge", 3)
    push_shy_speak(bench)
    silent = Recast("Ivo", {"kind": "script", "steps": []})
    for change in (
        Say("Mara", "Hm."),
        silent,
        Swap("speak"),
        Impair("Mara", "Ivo", "delay=1d"),
        Impair("Mara", "Ivo", "disable"),
    ):
        done = fork(bench, stopped.checkpoint, change)
        assert done.control.digest == whole.digest != done.changed.digest
        assert done.difference.position == done.shared + 1 > done.restored > 0
        assert replay(bench, done.changed.ledger).same
    with refused("invalid_input", "Nobody"):
        fork(bench, whole.ledger, Say("Nobody", "Hm."), at=3)


def test_a_mind_that_a_fork_casts_is_held_to_a_usable_decision(bench):
    Path("minds.py").write_text("def mute(seen):\n    return 'no decision'\n")
    done = fork(bench, stop(bench, "footbridge", 3).checkpoint, Recast("Ivo", "python:minds.py:mute"))
    assert [check.passed for check in done.changed.checks if check.of_casting] == [False]
