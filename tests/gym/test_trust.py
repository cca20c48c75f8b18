"""One rule decides what a run's folder, a checkpoint and a bundle may do without --trust."""

import json
from functools import partial
from pathlib import Path

import msgspec
import pytest

from gym import Recast, Say, bundle_batch, fork, play, replay, resume, run_batch, stop
from gym.batches.bundle import Bundle
from tests.builders import refused
from tests.gym.episodes import COURT, staged
from tests.resident.model_server import WAIT, answering
from workbench import Workbench
from workbench.base.json_values import digest, encode

STORY = f"""{COURT}
const ivo = await gym.resident("Ivo", {{ at: "Court", script: [], recast: true }});
await gym.mark("cast");
await gym.wake([ivo]);
gym.check("done", true);
"""
SAY = Say("Mara", "Hm.")
TOUCH = {"kind": "process", "command": ["touch", "ran"]}


@pytest.fixture(autouse=True)
def server(bench, monkeypatch):
    staged(bench, STORY, ["speak"])
    with answering() as serving:
        monkeypatch.setenv("OPENAI_BASE_URL", serving.url)
        monkeypatch.setenv("OPENAI_API_KEY", "a key")
        yield serving


def runs():
    return sorted(Path(".runs/gym").iterdir())


@pytest.mark.parametrize(
    ("mind", "power"),
    [
        ("model:fake", "calls fake at OPENAI_BASE_URL"),
        ("python:calm.py:decide", "runs python:calm.py:decide"),
        ("process:true", "runs true"),
    ],
)
def test_every_way_of_playing_a_file_names_the_same_power_before_anything_is_written(bench, server, mind, power):
    Path("calm.py").write_text(f"decide = lambda seen: {WAIT}")
    Path("e.json").write_text(json.dumps({"episodes": ["story"], "arms": [{"name": "a", "mind": mind}]}))
    bundle_batch("e.json", "bundle.json", bench)
    run, stopped = play(bench, "story", minds={"*": mind}).ledger, stop(bench, "story", "cast", minds={"*": mind})
    before = runs(), len(server.seen)
    for attempt in (
        partial(replay, bench, run),
        partial(resume, bench, stopped.checkpoint),
        partial(fork, bench, stopped.checkpoint, SAY),
        partial(fork, bench, run, SAY, at="cast"),
        partial(run_batch, bundle="bundle.json"),
    ):
        with refused("untrusted", power, "--trust"):
            attempt()
    assert (runs(), len(server.seen)) == before
    assert replay(bench, run, trust=True).same
    assert resume(bench, stopped.checkpoint, minds={"*": mind}).digest == replay(bench, run, trust=True).digest


def test_kept_replies_need_no_trust_to_replay_but_a_fork_calls_the_model(bench):
    run = play(bench, "story", model="fake", keep_replies=True).ledger
    assert replay(bench, run).same
    before = runs()
    with refused("untrusted", "calls fake"):
        fork(bench, run, SAY, at="cast")
    assert runs() == before


def test_the_mind_that_a_fork_casts_is_the_operators_own_until_it_is_read_from_a_file(bench):
    done = fork(bench, stop(bench, "story", "cast").checkpoint, Recast("Ivo", TOUCH))
    Path("ran").unlink()
    with refused("untrusted", "runs touch ran"):
        replay(bench, done.changed.ledger)
    assert not Path("ran").exists()


def test_a_mind_in_a_checkpoints_snapshot_needs_trust_too(bench):
    file = Path(stop(bench, "story", "cast").checkpoint)
    document = json.loads(file.read_text())
    document["contents"]["snapshot"]["residents"][0]["role"]["mind"] = TOUCH
    file.write_bytes(encode(document | {"digest": digest(encode(document["contents"]))}))
    with refused("untrusted", "runs touch ran"):
        resume(bench, file)
    assert not Path("ran").exists()


@pytest.mark.parametrize("cast", [[], ["--model", "fake"]])
def test_the_command_that_a_stop_suggests_works(command, cast):
    advice = command("gym", "--episode", "story", "--stop-at", "cast", *cast).stdout.partition("Go on with: ")[2]
    assert ("--trust" in advice, command(*advice.split()).returncode) == (bool(cast), 0)


def forged(file, **changes):
    """A copy of a bundle with other contents, under a hash that fits them."""
    contents = msgspec.structs.replace(Bundle.read(Path(file)).contents, **changes)
    Path("forged.json").write_bytes(Bundle(2, digest(contents.canonical()), contents).encode())
    return "forged.json"


def test_a_bundle_cannot_have_a_module_imported_that_no_mind_names(bench, monkeypatch):
    Path("planted").mkdir()
    Path("planted/__init__.py").write_text(f"open({str(Path('ran').absolute())!r}, 'w')")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    run_batch(bench, episodes=["story"], seeds=1, out="batch")
    with refused("batch_changed", "planted.inner"):
        run_batch(bench, bundle=forged("batch/bundle.json", modules={"planted.inner": "0"}))
    assert not Path("ran").exists()


def test_only_the_store_that_started_a_batch_resumes_its_minds_without_trust(bench, pool):
    run_batch(bench, episodes=["story"], arms=[{"name": "touch", "mind": TOUCH}], seeds=1, out="batch")
    assert run_batch(bench, resume="batch").arms
    with refused("untrusted", "touch"):
        run_batch(bench, resume="batch", bundle=forged("batch/bundle.json", pins={}))
    with Workbench.open("other.db", pool=pool) as other:
        staged(other, STORY, ["speak"])
        with refused("untrusted", "not started with this store", "touch"):
            run_batch(other, resume="batch")
        assert run_batch(other, resume="batch", trust=True).arms
