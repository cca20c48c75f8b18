"""Every fenced block of the manual is tried, page by page, or is listed here with the reason why it is not."""

import inspect
import json
import re
import shlex
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from gym import play, record_episode, try_episode
from tests.builders import activated, call, case, folder, live, task
from tests.gym.episodes import COURT, edited, staged
from tests.http_server import serving
from tests.manual.blocks import PAGES, ROOT, Reader, blocks, free_port, the_one
from tests.resident.model_server import act, answering
from workbench.routines.bundled import bundled_routines

# A line of a shell block, by its start; any other block as a whole.
NOT_RUN = {
    "README.md": {"python dev.py test": "It is this suite."},
    "agents.md": {"claude mcp add": "Someone else's client.", "codex mcp add": "Someone else's client."},
    "containers.md": {"gym --container": "It needs a container.", "gym batch --container": "It needs a container."},
    "experiments.md": {"pip install": "It reaches a registry, and changes the environment."},
    "lifecycle.md": {"task file --prepare-->": "A diagram."},
    "town.md": {
        "Signature-Input:": "A header with its nonce cut short. tests/resident/test_signing.py checks real ones."
    },
}
WALKS = {}
CALLING = f"""{COURT}
await gym.resident("Ivo", {{ at: "Court", script: [], recast: true }});
await mara.speak("Ivo!");
await gym.advance("1m");
gym.check("He answers", (await mara.hear())[0]?.text === "Yes, Mara?");
"""


def walk(page):
    """Registers the way through a page. Its arguments are fixtures."""
    return lambda steps: WALKS.setdefault(page, steps)


@pytest.fixture
def reader(page, tmp_path, monkeypatch, warm_commands):
    monkeypatch.setenv("PATH", f"{warm_commands}:{Path(sys.executable).parent}", prepend=":")
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))  # for the host's key
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with closing(Reader(page, NOT_RUN.get(page.name, ()))) as opened:
        yield opened


@pytest.fixture
def model(monkeypatch):
    with answering(then=act("speak", text="Good morning.")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture
def count_words():
    """The folder that routines.md has its reader write, on which other pages build."""
    shown = blocks(ROOT / "docs/routines.md")
    return written("count-words", the_one(shown, "name: count-words").text, the_one(shown, "export default").text)


def written(name, task_text, source):
    Path(name).mkdir()
    Path(name, "task.yaml").write_text(task_text)
    Path(name, "routine.ts").write_text(source)
    return Path(name)


# extending.md changes the product, so test_extending.py follows it in a copy.
@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "extending.md"], ids=lambda page: page.name)
def test_every_example_works_or_is_listed(page, reader, request):
    if steps := WALKS.get(page.name):
        steps(*map(request.getfixturevalue, inspect.signature(steps).parameters))
    assert not reader.unread, f"Try these in the walk of {page.name}, or list them in NOT_RUN."


def test_no_walk_or_excuse_outlives_its_page():
    assert {*WALKS, *NOT_RUN} <= {page.name for page in PAGES}


@walk("README.md")
def readme(reader, tmp_path):
    # dev.py would install the project first, and then hand over to these.
    printed = reader.run("dev.py demo", {"dev.py demo": "examples/demo.py"})
    assert "output.errors[0].message: expected" in printed
    assert '"message": "database timeout after N ms"' in printed
    assert "version_conflict" in printed
    assert not (tmp_path / "store.db").exists()
    assert "database timeout after N ms" in reader.run("workbench push", {"python dev.py ": ""})


@walk("agents.md")
def agents(reader, bench, count_words, project):
    bench.push(count_words)
    bench.grant_files("data", ".")
    Path("a.txt").write_text("one two three")
    server = json.loads(reader.copy("mcpServers", {"/path/to/project": project}))["mcpServers"]["workbench"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "reader", "version": "1"}}
    Path("hello").write_text(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}) + "\n")
    line = shlex.join([server["command"], *server["args"]])
    assert '"serverInfo"' in reader.shell(
        f"(cat hello; until [ -s answer ]; do sleep 0.05; done) | (cd ..; {line}) | tee answer"
    )
    port = free_port()
    swaps = {"serve &": f"serve --port {port} & listening {port}", "8765": port}
    assert '"output":3' in reader.run("workbench serve", swaps)


@walk("audit.md")
def audit(reader, bench):
    assert "mutants" in reader.run("audit examples/log-summary")
    source = Path("examples/log-summary/routine.ts")
    source.write_text(
        source.read_text().replace("  const unreadable", '  if (!folder) throw new Error("?");\n  const unreadable')
    )
    bench.push(source.parent)
    [failure] = bench.audit("log-summary").fuzz.failures
    reader.run("--adopt", {"FAILURE": failure.id})
    assert not bench.test(source.parent).passed


@walk("capabilities.md")
def capabilities(reader, bench, monkeypatch):
    def pages(request):
        if request.path.endswith("page=2"):
            return 200, {}, [3]
        return 200, {"link": '</repos/acme/issues?page=2>; rel="next"'}, [1, 2]

    reader.run("grant files", {"ROOT FOLDER [--write]": "data examples/data --write"})
    reader.run("grant mcp")  # granting neither starts nor calls a server
    monkeypatch.setenv("GITHUB_TOKEN", "made-up")
    with serving(pages) as server:
        reader.run("grant http", {"https://api.github.com": server.url})
        live(bench, f"const issues = []; {reader.copy('issues.push')} return issues;", capabilities=["http.request"])
        assert bench.run("probe", {}).outcome.output == [1, 2, 3]
    assert {grant.name for grant in bench.grants().grants} == {"data", "github", "notes", "wiki"}


@walk("checkpoints.md")
def checkpoints(reader):
    printed = reader.run("gym resume", {"gym resume": "stopped=$(echo .runs/gym/*)\ngym resume", "RUN": "$stopped"})
    assert "Come to the bridge." in printed


@walk("ci.md")
def ci(reader, bench, count_words, project):
    version = bench.push("examples/log-summary").version
    bench.grant_files("data", "examples/data")
    reader.shell(
        "git init -q; git add count-words; git -c user.name=R -c user.email=r@example.com commit -qm Start\n"
        "git update-ref refs/remotes/origin/main HEAD"
    )
    reader.run("--against")
    assert "two words" in Path("report.xml").read_text()
    assert "database timeout" in reader.run("/srv/chores", {"/srv/chores": project, "10fe41771c14": version[:12]})


@walk("episodes.md")
def episodes(reader, bench, model):
    assert "resident-model passed" in reader.run("gym list")
    assert model.seen
    reader.run("gym new hello")
    assert play(bench, "hello").verdict == "passed"
    Path("hello/routine.ts").write_text(reader.copy("export default episode"))
    contract = Path("hello/task.yaml")
    contract.write_text(contract.read_text().replace("uses: [", "uses: [listener, "))
    assert try_episode(bench, "hello").verdict == "passed"
    quiet = Path(shutil.copytree(bundled_routines()["quiet-interval"], "quiet-interval"))
    (quiet / "misbehaviours.yaml").write_text(reader.copy("the bench outlives its time"))
    assert record_episode(bench, quiet).passed
    assert "the bench outlives its time" in (quiet / "task.yaml").read_text()
    assert reader.run("from gym import play")


@walk("experiments.md")
def experiments(reader, bench, model, monkeypatch):
    Path("agent.py").write_text("def decide(seen):\n    return {'choice': 'wait'}\n")
    Path("rules.json").write_text("{}")
    small = "--seeds 1 --concurrency 1"
    fewer = {"gym batch": f"gym batch {small}", "-model 20 --concurrency 4": "-model 2"}
    reader.run("--runs-per-model", fewer)
    reader.run("--fork-at", {"gym batch": f"gym batch {small}"})

    monkeypatch.setenv("HOSTED_KEY", "made-up")
    swaps = {"https://models.example": model.url, "http://127.0.0.1:8000": model.url}
    Path("experiment.yaml").write_text(reader.copy("name: Hosted", swaps))
    reader.shell(f"gym batch experiment.yaml {small} --out played")
    reader.run("--resume", {"FOLDER": "played"})
    reader.run("gym bundle", {"FOLDER": "played", "--trust": "--trust --concurrency 1"})

    port = free_port()
    local = "--host 127.0.0.1 --dashboard-address 127.0.0.1:0"
    reader.run(
        "dask scheduler",
        {
            "--host 127.0.0.1 &": f"{local} --port {port} & listening {port}",
            "8786 &": f"8786 {local} --no-nanny &",
            "8786": port,
            "200": 2,
        },
    )

    edited("listener", "export default", "// Reworded.\nexport default", to=".").rename("my-mind")
    shy = Path(shutil.copytree(bundled_routines()["speak"], "speak"), "routine.ts")
    shy.write_text(re.sub(r"if \(!text\).*\n", reader.copy("host.notApplicable"), shy.read_text()))
    version = bench.submit(bench.prepare("speak/task.yaml").task, source=shy.read_text()).version
    printed = reader.run(
        "gym trial",
        {"gym trial VERSION": f"exits 1 gym trial {version} --episode footbridge {small}", "--seeds 20": small},
    )
    assert without_ids(reader.copy("regresses against")) in without_ids(printed)
    assert ".html" in reader.run("run_batch", {"seeds=20": "seeds=1, concurrency=1"})


def without_ids(text):
    return re.sub(r"\b[0-9a-f]{12}\b", "ID", text)


@walk("families.md")
def families(reader, model):
    # Neither chance nor the fake model finds the way.
    swaps = {
        "gym --episode place-travel --seed 2 --mind": "exits 1 gym --episode place-travel --seed 2 --mind",
        "gym --episode place-travel-held-out": "exits 1 gym --episode place-travel-held-out",
    }
    printed = reader.run("place-travel", swaps)
    assert re.findall(r"^place-travel\S* (\w+):", printed, re.MULTILINE) == ["passed", "failed", "failed"]
    assert model.seen


@walk("kernel.md")
def kernel(reader, page):
    Path("agent.mjs").write_text(reader.copy("An agent in another language"))
    assert reader.run("class Answered").splitlines() == re.findall(r"`(by=.*?)`", page.read_text()) != []


@walk("lifecycle.md")
def lifecycle(reader, count_words):
    words = len((count_words / "task.yaml").read_text().split())
    assert reader.run("Workbench.open", then="print(result.outcome.output)") == f"{words}\n"


@walk("recording.md")
def recording(reader, bench):
    bench.push(
        folder("export default (rows: number[]) => Math.round(rows[0] + rows[1])", task(case([1, 2], 3), name="total"))
    )
    run = bench.run("total", [1500, 20.5]).run
    printed = reader.run("workbench freeze", {"3f2a9c": run[:6], "workbench test": "exits 1 workbench test"})
    assert run[:6] in printed
    assert "expected 1520.5" in printed


@walk("residents.md")
def residents(reader, bench, model, monkeypatch):
    port = free_port()
    swaps = {
        "registration &": f"registration --port {port} & listening {port}",
        "--join": f"--join --town http://127.0.0.1:{port} --once",
    }
    reader.run("resident create", swaps)
    assert "Footbridge" in reader.run("TownClient", {"8470": port})

    called = {"name": "Ivo", "heard": [{"from": "Mara", "text": "Ivo!"}]}
    activated(bench, reader.copy("Observation"), task(case(called, act("speak", text="Yes, Mara?")), name="answerer"))
    shouted = call("world.speak", {"text": "HELLO"}, {"place": "Court"})
    activated(
        bench, reader.copy("import { effector }"), task(case({"text": "hello"}, {"place": "Court"}, calls=[shouted]))
    )

    Path("answer.py").write_text(reader.copy("def decide"))
    Path("answer.mjs").write_text(reader.copy("readFileSync"))
    story = staged(bench, CALLING, uses=["speak"])
    for mind in "python:answer.py:decide", "process:node answer.mjs":
        assert play(bench, story, minds={"*": mind}).verdict == "passed"

    monkeypatch.setenv("MY_KEY", "made-up")
    Path("mind.yaml").write_text(reader.copy("kind: model", {"http://127.0.0.1:8000": model.url}))
    assert play(bench, "resident-model", minds={"*": "file:mind.yaml"}).verdict == "passed"
    assert b"You are a potter" in model.seen[0].body


@walk("revision.md")
def revision(reader, bench, monkeypatch):
    active = activated(bench, "export default (text: string) => text.trim()", task(case(" a ", "a"), name="tidy"))
    with answering('export default (text: string) => text.trim().replace(/ +/g, " ")') as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        staged = r"$(grep -oP 'Version \K\w+' revised)"
        swaps = {"--model ID": "--model ID >revised", "ACTIVE_VERSION": active, "VERSION": staged}
        printed = reader.run("workbench revise", swaps)
    assert "+export default" in printed
    assert bench.run("tidy", "p    q").outcome.output == "p q"


@walk("routines.md")
def routines(reader, bench):
    assert bench.push(written("count-words", reader.copy("name: count-words"), reader.copy("export default"))).changed


@walk("sharing.md")
def sharing(reader, bench, count_words):
    bench.push(count_words)
    shown = json.loads(reader.copy("expected_version"))
    hint = json.loads(reader.shell("workbench show count-words --json"))["hint"]
    assert shown.keys() == hint.keys()
    assert shown["contract"]["name"] == hint["contract"]["name"]
    assert shown["expected_capabilities"] == hint["expected_capabilities"]


@walk("town.md")
def town(reader):
    port = free_port()
    printed = reader.run(
        "mkdir my-town", {"town.yaml &  ": f"town.yaml --port {port} & listening {port} ", "8470": port}
    )
    assert "clay cup" in printed.splitlines()[-1]
    assert '"error"' not in printed
    assert reader.run("create_app", then="print(token)").strip()
