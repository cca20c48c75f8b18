"""What release 0.1.0 stored opens whole. `make-samples` wrote the archive, and its `said/` holds what was printed."""

import asyncio
import json
import shutil
from pathlib import Path

import httpx2
import msgspec
import pytest

import gym
from engine.app import create_app
from engine.protocol.letters import ReadLetters
from engine.protocol.presence import Identify, Look
from gym.episodes.events import CATALOG
from resident.client import TownClient
from resident.credentials import Bearer
from resident.identity import Identity
from tests.builders import refused
from tests.engine.invariants import check_invariants
from tests.workbench.interfaces.conftest import served
from workbench import Workbench
from workbench.base.instants import real_now_ms
from workbench.database import Database


@pytest.fixture(autouse=True)
def samples(project):
    shutil.unpack_archive(Path(__file__).with_name("0.1.0.tar.xz"), project, filter="data")


@pytest.fixture
def released(samples, pool):
    with Workbench.open("store.db", pool=pool) as opened:
        opened.move("/srv/sample")
        yield opened


def said(name):
    return json.loads(Path(f"said/{name}.json").read_text())


def as_then(now, then):
    """`now`, without the fields that have been added since `then`."""
    now = msgspec.to_builtins(now)
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_then(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list | tuple) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def test_the_store_keeps_its_routines_history_and_grants(released):
    assert released.verify().checked > 0  # it raises at damage
    found = {"show": released.show("count"), "grants": released.grants()}
    found |= {f"history-{name}": released.history(name) for name in ("count", "idle", "undone")}
    for name, now in found.items():
        assert as_then(now, said(name)) == said(name)


def test_the_stores_routines_run_replay_and_undo(released):
    runs = released.history("count").runs
    assert [released.replay(one.run).same for one in runs] == [True, True]
    result = released.run("count", {"path": "words.txt"})
    assert (result.version, result.outcome.output) == (said("show")["version"], 3)
    assert released.undo("count", result.version).version == runs[0].version
    with refused("paused"):
        released.run("idle", {"text": "a"})
    with refused("undone"):
        released.push("undone")


def test_the_stores_token_still_opens_the_api(released):
    with served(released) as client:
        headers = {"authorization": f"Bearer {Path('said/token').read_text().strip()}"}
        reply = client.post("/api/run", json={"name": "count", "input": {"path": "words.txt"}}, headers=headers)
    assert reply.json()["outcome"]["output"] == 3


def test_a_users_episode_tells_the_same_story_as_stored_and_when_compiled_again(released):
    stored = gym.play(released, "hello")
    assert released.push("hello", stored.routines["hello"]).passed
    for result in stored, gym.play(released, "hello"):
        assert (result.verdict, result.digest) == ("passed", said("hello")["digest"])


def test_the_export_imports(bench):
    assert [(one.name, one.state) for one in bench.import_routines("export.json").routines] == [
        ("count", "active"),
        ("idle", "active"),
    ]
    assert (bench.show("count").version, bench.show("idle").paused) == (said("show")["version"], True)


def test_the_ledger_reads_and_replays(bench):
    ledger = gym.Ledger("run", CATALOG)
    assert len(list(ledger)) == len(Path("run/records.jsonl").read_text().splitlines())
    replay = gym.replay(bench, "run")
    assert (replay.same, replay.original, replay.digest) == (True, *[said("run")["digest"]] * 2)


def test_the_checkpoint_resumes_to_the_end_of_the_unbroken_run(bench):
    result = gym.resume(bench, "checkpoint")
    assert (result.verdict, result.digest) == ("passed", said("whole")["digest"])


def test_the_batch_resumes_and_its_bundle_repeats(bench):
    shutil.rmtree("batch/members/resident-model.2-still.1")
    resumed = gym.run_batch(bench, resume="batch", bundle="batch/bundle.json", trust=True)
    repeated = gym.run_batch(bench, bundle="bundle.json", trust=True)
    assert resumed.digest == repeated.digest == said("batch")["digest"]


def test_the_hearth_and_its_package_hold_the_same_resident(command):
    def resident(*arguments):
        return command("python", "-m", "resident", *arguments, "--json").document

    resident("import", "package.json", "moved", "--identity", "Wren/identity.json", "--host-key", "host.key")
    for hearth in "Wren", "moved":
        assert as_then(resident("show", hearth), said("wren")) == said("wren")
        assert Path(hearth, "gifts/leaf.txt").read_text() == "A pressed leaf.\n"
        assert "Come to the bridge." in Path(hearth, "ledger.jsonl").read_text()


def test_the_town_knows_its_actors_sessions_and_letters():
    async def visit(app):
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://town") as http:
            mara = TownClient(http, Bearer(Path("said/mara").read_text().split()[-1]))
            wren = await TownClient.signed(http, Identity.open("Wren/identity.json", "host.key"))
            assert (await wren.ask(Identify())).place == "Court"
            assert (await mara.ask(Look())).present == ["Wren"]
            assert [letter.text for letter in (await mara.ask(ReadLetters())).items] == ["Soon."]

    database = Database("town.db")
    try:
        asyncio.run(visit(create_app(database, real_now_ms)))
    finally:
        database.close()
    check_invariants("town.db")
