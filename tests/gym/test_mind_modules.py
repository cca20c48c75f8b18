"""Runs that share a process do not see what another left in a Python mind's modules."""

import sys
from pathlib import Path

import pytest

from gym import Impair, fork, play, replay, run_batch, stop
from tests.builders import refused
from tests.gym.episodes import COURT, staged

COUNTER = """
calls = []
def decide(seen):
    calls.append(1)
    return {"choice": "act", "action": "speak", "input": {"text": f"call {len(calls)}"}}
"""
ONCE = f"import multiprocessing\nmultiprocessing.set_start_method('spawn')\n{COUNTER}other = decide\n"
STORY = f"""{COURT}
const ivo = await gym.resident("Ivo", {{ at: "Court", script: [], recast: true }});
await gym.mark("cast");
await gym.wake([ivo]);
gym.check("It is the first call", (await mara.hear())[0].text === "call 1");
"""
HARMLESS = Impair("Mara", "Ivo", "loss=0")


@pytest.fixture(autouse=True)
def story(bench, monkeypatch):
    Path("counter.py").write_text(COUNTER)
    Path("with_helper.py").write_text("from counter import decide")
    Path("once.py").write_text(ONCE)
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    monkeypatch.syspath_prepend(Path.cwd())
    staged(bench, STORY, ["speak"])
    yield
    sys.modules.pop("counter", None)


@pytest.mark.parametrize("target", ["counter", "with_helper.py"])
def test_neither_side_of_a_fork_sees_the_calls_of_the_other(bench, target):
    minds = {"Ivo": f"python:{target}:decide"}
    whole = play(bench, "story", minds=minds)
    checkpoint = stop(bench, "story", "cast", minds=minds).checkpoint
    for done in (
        fork(bench, checkpoint, HARMLESS, trust=True),
        fork(bench, whole.ledger, HARMLESS, at="cast", trust=True),
    ):
        assert (done.control.digest, done.control.verdict, done.changed.verdict) == (whole.digest, "passed", "passed")


def test_a_replay_agrees_and_leaves_the_callers_modules_as_they_were(bench):
    whole = play(bench, "story", minds={"Ivo": "python:counter:decide"})
    module = sys.modules["counter"]
    assert replay(bench, whole.ledger, trust=True).same
    assert (sys.modules["counter"], module.calls) == (module, [1])


@pytest.mark.parametrize("targets", [["once:decide", "once:other"], ["once.py:decide"]])
def test_a_batch_plays_a_mind_that_cannot_be_imported_twice(bench, targets):
    arms = [{"name": target, "mind": f"python:{target}"} for target in targets]
    batch = run_batch(bench, episodes=["story"], arms=arms, seeds=2, concurrency=1)
    assert [cell.passes.passed for cell in batch.arms] == [2] * len(targets)


def test_a_fork_plays_a_mind_that_cannot_be_imported_twice(command):
    Path("agent.py").write_text("import sys\nsys.path.append('.')\nfrom once import decide")
    run = command("gym", "--episode", "story", "--mind", "Ivo=python:agent.py:decide", "--json").document
    line = "gym", "fork", run["ledger"], "--at", "cast", "--link", "Mara", "Ivo", "loss=0", "--trust", "--json"
    done = command(*line).document
    assert (done["control"]["digest"], done["changed"]["verdict"]) == (run["digest"], "passed")
    assert done["control"]["fidelity"]["hosts"] == done["changed"]["fidelity"]["hosts"] == {"inprocess": 1, "child": 1}


def test_a_mind_that_cannot_be_imported_at_all_is_refused_before_the_batch_begins(bench):
    Path("broken.py").write_text("raise RuntimeError('no weights')")
    with refused("invalid_input", "no weights"):
        run_batch(bench, episodes=["story"], arms=[{"name": "a", "mind": "python:broken:decide"}], out="b")
    assert not Path("b").exists()
