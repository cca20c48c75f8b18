import json
import os
import random

import msgspec
import pytest

from engine.rules import sub_places
from gym import list_episodes, play
from gym.authoring.cases import is_unedited, misbehaviours
from resident import host
from tests.gym.episodes import failing
from tests.gym.test_families import TASKS
from workbench import Workbench
from workbench.routines.bundled import bundled_routines

OPEN = [
    "federated-journey",
    "resident-return",
    "willow-fork",
    "changed-mind",
    "material-day",
    "resident-duet",
    "resident-model",
    "willow-week",
]
EPISODES = sorted([*OPEN, "footbridge", "lossy-footbridge", "quiet-interval", "town-meeting", "waiting-letter"])


@pytest.fixture(scope="module")
def shared(pool, tmp_path_factory):
    """One store for the module, so that each routine is pushed once."""
    folder = tmp_path_factory.mktemp("episodes")
    with Workbench.open(folder / "store.db", folder, pool=pool) as opened:
        yield opened


def test_they_are_listed_and_say_where_their_material_comes_from(bench):
    listed = list_episodes(bench)
    assert [one.name for one in listed] == sorted(EPISODES + TASKS)
    assert all("invented" in one.description for one in listed)


@pytest.mark.parametrize("episode", EPISODES)
def test_the_recorded_case_is_what_the_real_town_does_and_the_others_fail_the_right_checks(shared, episode):
    result, task = play(shared, episode), shared.admit(episode).task
    (recorded, *wrong), trace = task.cases, json.loads(result.trace)
    assert (result.verdict, bool(result.scripted)) == ("passed", episode in OPEN)
    assert trace["calls"] == msgspec.to_builtins(recorded.calls)
    assert trace["outcome"]["output"] == recorded.expected.output
    failed = [[check["name"] for check in case.expected.output["checks"] if not check["passed"]] for case in wrong]
    assert failed == [one.fails for one in misbehaviours(bundled_routines()[episode])] != []
    assert all(map(is_unedited, task.document()["cases"]))


@pytest.mark.parametrize(
    ("episode", "module", "name", "fault", "check"),
    [
        ("quiet-interval", sub_places, "clear_expired", lambda change: None, "Nobody can enter it"),
        ("changed-mind", host, "staleness", None, "He does not speak to someone who has left"),
    ],
)
def test_a_real_fault_fails_the_right_check(shared, monkeypatch, episode, module, name, fault, check):
    async def never_stale(*_):
        return None

    monkeypatch.setattr(module, name, fault or never_stale)
    assert check in failing(play(shared, episode))


def wanderer(seen):
    """Makes valid choices at random."""
    draw, scene = random.Random(seen["seed"]), seen["scene"] or {"routes": [], "present": []}
    inputs = {
        "speak": {"text": draw.choice(["Hm.", "Ivo?", "Mara?", "Tam?"])},
        "move": {"to": draw.choice([*scene["routes"], "Nowhere"])},
        "write": {"to": draw.choice(["Ivo", "Mara"]), "text": "Hm."},
        "make": {"recipe": "clay cup"},
        "give": {"object": 2, "to": "Ivo"},
        "answer-offer": {"exchange": 1, "how": "accept"},
        "take-from-stoop": {"entry": 1, "how": "take"},
        "go-out": {"place": "Worktable"},
        "offer": {"to": "Ivo", "offered": 2, "wanted": 1},
        "leave-on-stoop": {"stoop": "Worktable stoop", "object": 2},
        "request-access": {"place": "Studio"},
    }
    plan = {"choice": "continue", "activity": "x", "return_in_s": draw.choice([1, 600, 200_000])}
    choices = [{"choice": "wait"}, {"choice": "finish"}, plan, plan | {"wake_on": []}]
    choices += [{"choice": "act", "action": name, "input": inputs.get(name, {})} for name in seen["actions"]]
    reads = [{"choice": "read", "source": name} for name in seen["sources"]]
    return draw.choice(reads if reads and draw.random() < 0.3 else choices)


@pytest.mark.parametrize("episode", [name for name in OPEN if name != "federated-journey"])
def test_valid_choices_that_depart_from_the_script_are_no_failure(shared, episode):
    for seed in range(int(os.environ.get("GYM_TEST_SEEDS", 3))):
        result = play(shared, episode, seed, minds={"*": wanderer})
        assert (seed, result.problem, failing(result), result.scripted) == (seed, None, [], [])


def test_one_digest_on_every_transport_under_any_hash_seed_and_time_zone(shared, command):
    results = {"inprocess": play(shared, "resident-duet").document()}
    for number, (mode, zone) in enumerate([("stdio", "Asia/Tokyo"), ("loopback", "America/Lima")], 1):
        env = os.environ | {"TZ": zone, "PYTHONHASHSEED": str(number), "WORKBENCH_STORE": str(shared.location)}
        line = ["--episode", "resident-duet", "--transport-mode", mode, "--project", shared.folder, "--json"]
        results[mode] = command("gym", *line, env=env).document
    assert len({result["digest"] for result in results.values()}) == 1
    for mode, result in results.items():
        fidelity = msgspec.to_builtins(result["fidelity"])
        assert fidelity["transports"][mode] >= fidelity["credentials"]["signature"] > 0
        assert fidelity["hosts"] == {"inprocess" if mode == "inprocess" else "child": 4}
