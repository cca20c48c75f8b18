import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from gym import play, replay
from gym.batches.dispatch import bundle_batch, run_batch
from tests.builders import refused
from tests.gym.batches.samples import invented, members
from tests.gym.episodes import push_shy_speak
from tests.processes import no_child_left
from tests.resident.model_server import answering, completion
from workbench import Workbench

MINDS = """
import os, subprocess, time
from pathlib import Path

def calm(seen):
    print("a private thought")
    return {"choice": "act", "action": "speak", "input": {"text": f"I count {seen['seed'] % 1000}."}}

def fragile(seen):
    return calm(seen) if Path("mended").exists() else os._exit(7)

def stuck(seen):
    Path("child").write_text(str(subprocess.Popen(["sleep", "60"]).pid))
    time.sleep(60)
"""


def arms(*names):
    Path("minds.py").write_text(MINDS)
    return [{"name": name, "mind": f"python:minds.py:{name}"} for name in names]


def timeless(batch):
    document = json.loads(Path(batch.folder, "aggregate.json").read_text())
    return document | {"members": [member | {"duration_s": 0} for member in document["members"]]}


def test_a_crash_and_a_time_out_lose_one_member_each_and_only_the_excluded_is_retried(lab):
    with no_child_left(), Workbench.open(lab.location, lab.folder) as own:
        batch = run_batch(own, arms=arms("fragile", "calm", "stuck"), seeds=1, concurrency=2, timeout_s=3, out="b")
    found = [(one["verdict"], one["fault"], one["cause"]) for one in members(batch)]
    assert found == [("error", "harness", "crashed"), ("passed", None, None), ("error", "resident", "timeout")]
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int(Path("child").read_text())).status() == psutil.STATUS_ZOMBIE
    assert (members(batch)[0]["return_code"], batch.completed, batch.errored, batch.passed) == (7, 1, 2, False)
    assert [cell.passes.rate for cell in batch.arms] == [None, 1, 0]
    assert members(run_batch(lab, resume="b")) == members(batch)
    Path("mended").touch()
    again = run_batch(lab, resume="b", retry_errors=True)
    assert (members(again)[0]["verdict"], members(again)[1:]) == ("passed", members(batch)[1:])


def test_an_interrupted_batch_resumes_to_what_its_bundle_gives_elsewhere_with_no_store(lab, command, monkeypatch):
    def interrupt(progress):
        if progress.done == 2:
            raise KeyboardInterrupt

    Path("wait.py").write_text('print(\'{"choice": "wait"}\')')
    cast = [*arms("calm"), {"name": "child", "mind": f"process:{sys.executable} -S {Path('wait.py').absolute()}"}]
    with pytest.raises(KeyboardInterrupt):
        run_batch(lab, arms=cast, seeds=2, concurrency=1, out="b", watch=interrupt)
    kept = {file: file.stat().st_mtime_ns for file in Path("b").glob("members/*/member.json")}
    resumed = run_batch(lab, resume="b", concurrency=1)
    assert (len(kept), resumed.completed, resumed.passed) == (2, 4, True)
    assert kept == {file: file.stat().st_mtime_ns for file in kept}
    assert members(resumed)[2]["digest"] == play(lab, "resident-model", 1, minds={"*": cast[0]["mind"]}).digest
    assert [cell.seeds_changed_nothing for cell in resumed.arms] == [False, True]

    bundle_batch("b", "bundle.json")
    for file in "minds.py", "wait.py":
        Path(file).unlink()
    with refused("untrusted", "runs python:minds.py:calm", "--trust"):
        run_batch(bundle="bundle.json")
    monkeypatch.setenv("WORKBENCH_STORE", "no-store/store.db")
    done = command("gym", "batch", "--bundle", "bundle.json", "--trust", "--concurrency", 1, "--out", "c", "--json")
    assert (done.returncode, done.document["completed"], done.document["errored"]) == (0, 4, 0)
    assert "4/4" in done.stderr
    assert not Path("no-store").exists()
    resumed_document, resumed.folder = timeless(resumed), done.document["folder"]
    assert timeless(resumed) == resumed_document


def test_each_model_has_its_own_endpoint_and_a_providers_fault_is_not_scored(lab, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "a secret key")
    with (
        answering(prompt="a secret prompt", key_env="OWN_KEY", sampling={"temperature": 0.25}) as good,
        answering(then=completion("a secret ramble")) as rambling,
        answering(then=(500, {}, {"error": "a secret message"})) as down,
    ):
        servers = {"good": good, "rambling": rambling, "down": down}
        cast = [{"name": name, "mind": server.mind} for name, server in servers.items()]
        batch = run_batch(lab, arms=cast, seeds=3, concurrency=1, token_budget=400, out="b")
        assert (batch.missing, len(good.seen), len(rambling.seen)) == (4, 2, 2)
        assert "--token-budget" in batch.notes[0]
        batch = run_batch(lab, resume="b", concurrency=1, token_budget=10_000)
    assert [(cell.scored, cell.passes.rate, cell.faults) for cell in batch.arms] == [
        (3, 1, {}),
        (3, 0, {"resident": {"unusable_output": 3}}),
        (0, None, {"provider": {"provider_failed": 3}}),
    ]
    assert json.loads(good.seen[0].body)["temperature"] == 0.25
    assert "secret key" in good.seen[0].headers["authorization"]
    assert "secret" not in rambling.seen[0].headers["authorization"] + rambling.seen[0].body.decode()
    first = members(batch)[0]
    assert (first["minds"], first["locations"]) == ({"Mara": "model:fake"}, {"Mara": "Willow Court"})
    assert (batch.arms[0].counts["served_by"], batch.arms[0].totals["prompt_tokens"]) == ({"served": 3}, 300)
    assert Path("b", first["report"]).is_file()
    for name in "aggregate.json", "aggregate.html", "aggregate.csv", "junit.xml":
        assert not any(private in Path("b", name).read_text() for private in ("secret", good.url, str(Path.cwd())))
    assert "secret key" not in Path("b/bundle.json").read_text()


def test_a_resume_refuses_what_has_changed(bench):
    def write(prompt):
        Path("mind.json").write_text(json.dumps({"kind": "model", "model": "m", "prompt": prompt}))

    write("Be brief.")
    cast = [*arms("calm"), {"name": "model", "mind": "file:mind.json"}]
    invented(bench, lambda arm, seed: {"holds": True}, cast, 2, out="b")
    with refused("batch_changed", "the setting seeds"):
        run_batch(bench, resume="b", seeds=3)
    write("Be long.")
    Path("minds.py").write_text(MINDS + "\n")
    push_shy_speak(bench)
    with refused("batch_changed", "the prompt of * in model", "the file minds.py", "the routine speak"):
        run_batch(bench, resume="b")
    assert run_batch(resume="b", bundle="b/bundle.json", trust=True).completed == 4
    with refused("would_overwrite", "--resume"):
        run_batch(bench, out="b")
    Path("b/bundle.json").write_text(Path("b/bundle.json").read_text().replace("Be brief.", "Be rude."))
    with pytest.raises(Exception, match="does not match its hash"):
        run_batch(bundle="b/bundle.json")


@pytest.mark.parametrize("target", ["agent.py", "agent", "installed"])
def test_a_member_sees_nothing_that_an_earlier_one_left_in_the_minds_modules(lab, monkeypatch, target):
    mind = """import os, {0}
count = []
def decide(seen):
    count.append(1), {0}.count.append(1)
    os.environ["COUNT"] = os.environ.get("COUNT", "") + "1"
    assert len(count) == len({0}.count) == len(os.environ["COUNT"]) == seen["turn"] + 1
    return {{"choice": "wait"}}
"""
    site = Path("site-packages")
    (site / "minds-1.dist-info").mkdir(parents=True)
    (site / "minds-1.dist-info/METADATA").write_text("Name: minds\nVersion: 1\n")
    (site / "minds-1.dist-info/top_level.txt").write_text("installed\nsibling\n")
    for file, helper in (Path("agent.py"), "helper"), (site / "installed.py", "sibling"):
        file.write_text(mind.format(helper))
        file.with_stem(helper).write_text("count = []")
    if target != "agent.py":  # a file finds the files beside it without help
        monkeypatch.setenv("PYTHONPATH", f"{Path.cwd()}:{site.absolute()}")
    for folder in Path.cwd(), site.absolute():
        monkeypatch.syspath_prepend(folder)
    batch = run_batch(lab, arms=[{"name": "a", "mind": f"python:{target}:decide"}], seeds=3, concurrency=1)
    assert (batch.arms[0].passes.passed, batch.arms[0].totals["turns"]) == (3, 3)


def test_arms_with_files_of_one_name_keep_their_own_helpers_and_labels_and_replay(lab):
    for folder, choice in ("old", "wait"), ("new", "finish"):
        Path(folder).mkdir()
        Path(folder, "choosing.py").write_text(f"CHOICE = {choice!r}")
        Path(folder, "agent.py").write_text(
            f"import sys\nsys.path.append({folder!r})\nfrom choosing import CHOICE\n"
            "decide = lambda seen: {'choice': CHOICE}"
        )
    cast = [{"name": name, "mind": f"python:{name}/agent.py:decide"} for name in ("old", "new")]
    batch = run_batch(lab, arms=cast, seeds=1, concurrency=1, out="b")
    assert [(one["minds"]["Mara"], *one["fidelity"]["choices"]) for one in members(batch)] == [
        ("python:agent.py:decide", "wait"),
        ("python:agent.py:decide#2", "finish"),
    ]
    run = Path("b", members(batch)[1]["report"]).parent
    assert replay(lab, run, minds={"*": lambda seen: {"choice": "finish"}}).result.minds["Mara"].endswith("#2")


def test_a_batchs_private_files_are_its_owners_alone(lab):
    run_batch(lab, arms=arms("calm"), seeds=1, out="b")
    bundle_batch("b", "shared.json")
    [member] = Path("b/members").iterdir()
    private = ["shared.json", "b/bundle.json", "b/batch.json", member / "log.txt", member / "private"]
    assert [Path(file).stat().st_mode & 0o77 for file in [*private, *(member / "private").iterdir()]] == [0] * 6


@pytest.mark.parametrize(
    "mind",
    [
        "process:true --api-key hunter2",
        "process:true --token=hunter2",
        "process:env MY_KEY=hunter2 true",
        "process:true https://me:hunter2@models.example",
        {"kind": "model", "model": "m", "base_url": "http://me:hunter2@127.0.0.1:1/v1"},
        {"kind": "model", "model": "m", "base_url": "http://127.0.0.1:1/v1?version=1&api_key=hunter2"},
    ],
)
def test_a_key_that_is_written_into_a_mind_is_neither_bundled_nor_shown(lab, mind):
    invented(lab, lambda arm, seed: {"holds": True}, [{"name": "a", "mind": mind}], 1, out="b")
    with refused("invalid_input", "environment variable") as bundling:
        bundle_batch("b", "shared.json")
    with refused("untrusted", "[secret]") as asking:
        run_batch(bundle="b/bundle.json")
    assert "hunter2" not in bundling.value.message + asking.value.message
    assert not Path("shared.json").exists()


def test_an_option_that_only_resembles_a_key_is_bundled(lab):
    mind = """process:sh -c 'MY_KEY="$OTHER" true' --max-tokens 5 --key-file k --monkey=1"""
    Path("e.json").write_text(json.dumps({"arms": [{"name": "a", "mind": mind}]}))
    assert "[secret]" not in next(bundle_batch("e.json", "shared.json", lab).powers())


MODEL = [{"name": "m", "mind": "model:m"}]


@pytest.mark.parametrize(
    ("settings", "code", "words"),
    [
        ({"arms": MODEL, "seeds": 101}, "too_large", "--max-runs-per-model 101"),
        ({"arms": MODEL, "concurrency": 17}, "too_large", "--max-concurrency 17"),
        ({"arms": MODEL * 2}, "invalid_input", "2 arms are named 'm'"),
        ({"seeds": 10**9}, "invalid_input", "the limit is 1,000,000"),
        ({"concurrency": 0}, "invalid_input", "concurrency"),
        ({"sedes": 1}, "invalid_input", "sedes"),
        ({"arms": [{"name": "a", "mind": "python:gone.py:f"}]}, "not_found", "gone.py"),
        ({"episodes": ["speak"], "seeds": 1}, "invalid_input", "not an episode"),
        ({"resume": "nowhere"}, "not_found", "batch's folder"),
    ],
)
def test_what_cannot_be_played_is_refused_and_leaves_nothing(lab, monkeypatch, settings, code, words):
    with answering() as server, refused(code, words):
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        run_batch(lab, **settings)
    assert (Path(".runs").exists(), server.seen) == (False, [])


def test_the_example_is_bundled_from_anywhere(lab):
    shutil.copytree(Path(__file__).parents[3] / "examples/comparison", "elsewhere")
    bundle = bundle_batch("elsewhere/experiment.yaml", "bundle.json", lab)
    assert (list(bundle.contents.files), bundle.experiment.size) == (["minds.py"], 90)


def test_parts_whose_names_vary_with_the_seed_share_one_check(lab):
    cast = [{"name": "idle", "mind": "routine:always-wait"}]
    batch = run_batch(lab, episodes=["attention-timing"], arms=cast, seeds=3, concurrency=1)
    assert len({name for member in members(batch) for name in member["minds"]}) > 1
    assert [check.of for name, check in batch.arms[0].checks.items() if "usable" in name] == [3]


def test_calls_inside_a_branch_count_against_the_budget(lab):
    with answering() as server:
        arms = [{"name": "model", "mind": server.mind}]
        batch = run_batch(lab, episodes=["willow-fork"], arms=arms, seeds=4, concurrency=1, token_budget=300, out="b")
    assert batch.missing > 0
    assert len(server.seen) <= 4
