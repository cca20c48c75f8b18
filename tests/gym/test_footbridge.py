import asyncio
from pathlib import Path

from engine.rules import speech
from gym import play
from tests.gym.episodes import failing, push_shy_speak


def test_a_real_town_that_lets_speech_carry_fails_the_right_check(bench, monkeypatch):
    present = speech.others_at

    def everyone(view, place, actor):
        return present(view, "Willow Court", actor) + present(view, "Footbridge", actor)

    monkeypatch.setattr(speech, "others_at", everyone)
    assert failing(play(bench)) == ["Speech left behind does not reach Ivo"]


def test_a_changed_effector_changes_the_verdict_until_it_is_restored(bench):
    bundled = play(bench)
    version = push_shy_speak(bench)
    changed = play(bench)
    assert (changed.verdict, failing(changed)) == ("failed", ["Ivo answers", "Ivo answers at the Footbridge"])
    assert (changed.replaced, changed.routines["speak"]) == (["speak"], version)
    assert changed.digest != bundled.digest
    assert "workbench restore speak" in Path(changed.report).read_text()
    bench.restore("speak", version)
    restored = play(bench)
    assert (restored.verdict, restored.replaced, restored.digest) == ("passed", [], bundled.digest)


def test_versions_stay_pinned_while_the_episode_plays(bench):
    def replace_speak(record):
        if record.number == 1:
            push_shy_speak(bench)

    assert play(bench, watch=replace_speak).verdict == "passed"
    assert play(bench).verdict == "failed"


def test_fidelity_counts_what_ran(bench):
    fidelity = play(bench).fidelity
    assert (fidelity.decisions, fidelity.effectors) == ({"routine:listener": 3}, {"speak": 2, "move": 1})
    assert fidelity.transports["inprocess"] == fidelity.credentials.total() == fidelity.requests
    assert fidelity.credentials["signature"] > fidelity.credentials["bearer"] > fidelity.refused_requests == 1
    assert (fidelity.hosts, fidelity.attachments, fidelity.model_calls) == ({"inprocess": 1}, {"Ivo": "town"}, 0)
    assert fidelity.stamped_rows > fidelity.off_clock_rows == 0


def test_it_plays_under_a_running_event_loop(bench):
    async def inside():
        return play(bench)

    assert asyncio.run(inside()).verdict == "passed"
