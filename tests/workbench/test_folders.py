"""Routines kept in folders and in git."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.builders import activated, call, case, folder, refused, task, tsc
from workbench import Workbench

ECHO = "export default (input) => input\n"


def test_a_new_folder_passes_and_its_types_follow_the_schemas(bench):
    bench.new("chores/123")
    assert bench.push("chores/123").name == "123"
    assert tsc("chores/123") == ""
    with refused("invalid_input", "exists"):
        bench.new("chores/123")
    node = {
        "properties": {
            "a b": {"type": ["integer", "null"]},
            "next": {"type": "array", "items": {"$ref": "#/$defs/node"}},
        }
    }
    schema = {
        "type": "object",
        "properties": {"text": {"enum": [1, 2]}, "tree": {"$ref": "#/$defs/node"}},
        "$defs": {"node": node},
    }
    Path("chores/123/task.yaml").write_text(
        json.dumps(task(case({}), input_schema=schema | {"required": ["text"]}) | {"cases": []})
    )
    bench.types("chores/123")
    [problem] = [line for line in tsc("chores/123").splitlines() if "error" in line]
    assert "'split' does not exist" in problem


def test_a_pulled_routine_has_the_same_ids(bench, tmp_path, pool):
    Path("shared.ts").write_text("export const one = 1")
    source = 'import {one} from "../shared"; import two from "./lib/two.json"; export default (x) => x ?? one + two'
    document = task(
        case(None, 3, now="2026-01-01T00:00:00Z"), case("1e3\n", "1e3\n", withheld=True), limits={"calls": 5}
    )
    pushed = bench.push(folder(source, document, **{"lib/two.json": "2"}))
    bench.pull("probe", "copy")
    with Workbench.open(tmp_path / "other.db", pool=pool) as other:
        again = other.push("copy")
    assert (again.task, again.version) == (pushed.task, pushed.version)
    Path("copy/routine.ts").write_text("// my edit")
    with refused("would_overwrite", "routine.ts"):
        bench.pull("probe", "copy")
    assert "task.yaml" not in bench.pull("probe", "copy", force=True).files
    assert Path("copy/routine.ts").read_text() == source
    with refused("invalid_input", "outside the project"):
        bench.pull("probe", tmp_path / "far" / "away")


def test_status_and_run_say_when_an_edit_is_not_what_runs(bench, command):
    for name in "same", "edited", "retasked":
        bench.push(folder(ECHO, task(name=name)))
    Path("edited/routine.ts").write_text(f"{ECHO}// edit")
    folder(ECHO, task(case(), case(1, 1), name="retasked"))
    folder(ECHO, task(name="unpushed"))
    folder(ECHO, at="broken", **{"task.json": "{"})
    states = {one.folder: one.state for one in bench.status().folders}
    assert states == {
        "broken": "invalid",
        "edited": "edited",
        "retasked": "edited",
        "same": "active",
        "unpushed": "not_active",
    }
    assert [bench.drift("same"), bench.drift("same")] == [None, None]
    assert "the task" in bench.drift("retasked")
    done = command("workbench", "run", "edited")
    assert (done.stdout, "routine.ts, so it is not what runs" in done.stderr) == ("null\n", True)


def test_diff_shows_source_contract_cases_capabilities_and_changed_runs(bench, command):
    old = task(case(1, 1, name="kept"), case(2, 2, name="altered"), case(3, 3, name="dropped"))
    first = bench.push(folder(ECHO, old)).version
    runs = [bench.run("probe", value).run for value in (1, 20, 30, "text")]
    new = task(
        case(1, 1, name="kept"),
        case(2, 4, name="altered"),
        case(5, 5, name="added"),
        capabilities=["a.b"],
        input_schema={"type": "integer"},
    )
    folder("export default (n, host) => n === 30 ? host.call('a.b') : n === 20 ? 0 : n\n", new)
    found = bench.diff("probe")
    changes = found.changes
    assert (found.old, changes.cases_added, changes.cases_altered, changes.cases_dropped) == (
        first,
        ["added"],
        ["altered"],
        ["dropped"],
    )
    assert (changes.capabilities_added, [one.path for one in changes.contract]) == (
        ["a.b"],
        ["contract.input_schema.type"],
    )
    assert f"-{ECHO}" in changes.source
    assert (found.replayed, [change.run for change in found.changed_runs]) == (4, runs[:0:-1])
    text = command("workbench", "diff", first[:8], "probe").stdout
    assert all(
        words in text for words in ("3 of 4 kept runs", "outcome.output: was 20, now 0", "would be refused", "a.b")
    )


def git(*words):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@a.test", *words], check=True, capture_output=True)


def test_against_a_commit_a_dropped_or_altered_case_fails(bench):
    git("init")
    for name in "moved", "weakened", "removed", "grown":
        folder(ECHO, task(case(1, 1), case(2, 2), name=name))
    git("add", ".")
    git("commit", "-m", "first")
    assert bench.test(against="HEAD").passed
    Path("moved").rename("elsewhere")
    shutil.rmtree("removed")
    folder(ECHO, task(case(1, 1), case(3, 3), name="weakened"))
    folder(ECHO, task(case(1, 1), case(2, 2), case(3, 3), name="grown"))
    changes = {one.name: one.changes for one in bench.test(against="HEAD").routines if not one.passed}
    assert changes == {
        "weakened": ["case 'case 2' was altered"],
        "removed": ["the routine was removed, with its cases"],
    }
    assert bench.test("grown", "elsewhere", against="HEAD").passed
    for ref in "no-such-branch", "--output=x", "":
        with refused("not_found"):
            bench.test(against=ref)


@pytest.mark.parametrize("replaced_by", ["push", "pull"])
def test_a_reverted_folder_is_not_pulled_over_and_the_advice_puts_it_live(bench, command, replaced_by):
    git("init")
    good = bench.push(folder(ECHO)).version
    git("add", ".")
    git("commit", "-m", "good")
    if replaced_by == "push":
        bench.push(folder(f"{ECHO}// bad", task(case(), case(1, 1))), good)
    else:
        activated(bench, f"{ECHO}// bad")
        assert (bench.status().folders[0].state, "workbench pull" in bench.drift("probe")) == ("behind", True)
        bench.pull("probe")
    git("commit", "-am", "bad")
    git("revert", "--no-edit", "HEAD")
    note = bench.drift("probe")
    assert (bench.status().folders[0].state, "pull" in note) == ("edited", False)
    with refused("would_overwrite", "routine.ts"):
        bench.pull("probe")
    assert command(*note.rpartition(": ")[2].split()).returncode == 0
    assert (bench.show("probe").version, Path("probe/routine.ts").read_text()) == (good, ECHO)


def test_a_pull_that_is_refused_writes_none_of_its_files(bench):
    bench.push(folder("export {default} from './lib/echo'", **{"lib/echo.ts": ECHO}))
    Path("copy").mkdir()
    Path("copy/lib").write_text("a file, where a folder is needed")
    with refused("invalid_input", "echo.ts"):
        bench.pull("probe", "copy")
    assert [file.name for file in Path("copy").iterdir()] == ["lib"]


def test_junit_holds_every_case_as_text(command):
    folder("export default () => { console.log('\\0<&>'); return 1 }", task(case(0, 1), case(0, 2, name='<"\x1b">')))
    assert command("workbench", "test", "--junit", "out/report.xml").returncode == 1
    [suite] = ElementTree.parse("out/report.xml").getroot()
    assert (suite.get("tests"), suite.get("failures"), suite[1].get("name")) == ("2", "1", '<"\\x1b">')
    assert "log: \\x00<&>" in suite[1][0].text
    assert command("workbench", "test", "out", "--junit", "out/report.xml").returncode == 2
    assert ElementTree.parse("out/report.xml").getroot()[0].get("errors") == "1"


def test_watch_tests_again_after_each_edit():
    folder("export default (")
    line = [Path(sys.executable).with_name("workbench"), "test", "--watch", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["error"]["code"] == "invalid_source"
            Path("draft").write_text(ECHO)
            Path("draft").replace("probe/routine.ts")
            assert json.loads(watcher.stdout.readline())["passed"]
        finally:
            watcher.send_signal(signal.SIGTERM)


@pytest.mark.parametrize("how", ["renamed", "copied"])
def test_a_project_can_be_moved_with_its_grants(bench, project, pool, monkeypatch, how):
    Path("data").mkdir()
    Path("data/a").write_text("here")
    bench.grant_files("data", "data")
    read = call("files.read", {"root": "data", "path": "a"}, {"text": ""})
    activated(
        bench,
        "export default (_, host) => host.call('files.read', {root: 'data', path: 'a'})",
        task(case(None, {"text": ""}, calls=[read])),
    )
    new = project.with_name("new home")
    project.rename(new) if how == "renamed" else shutil.copytree(project, new)
    monkeypatch.chdir(new)
    Path("data/a").write_text("there")
    with Workbench.open(pool=pool) as moved:
        if how == "copied":  # a copy is no move, until someone says so
            with refused("unknown_project", "workbench move"):
                moved.list()
            moved.move(project)
        elif not moved.existing_project():
            pytest.skip("this file system has no extended attributes")
        assert moved.run("probe").outcome.output == {"text": "there"}


def test_doctor_prints_the_missing_grants(bench, monkeypatch):
    calls = [call("files.write", {"root": "out"}), call("http.request", {"service": "api"}), call("mcp.notes.look", {})]
    source = "export default async (all, host) => { for (const c of all) await host.call(c.name, c.input); return 0 }"
    activated(bench, source, task(case(calls, 0, calls=calls)))
    bench.grant_files("out", ".")
    bench.grant_http("api", "https://a.test", bearer_env="API_TOKEN")
    monkeypatch.delenv("API_TOKEN", raising=False)
    wanted = ["workbench grant files out FOLDER --write", "API_TOKEN", "workbench grant mcp notes --tool look"]
    assert all(words in need for words, need in zip(wanted, bench.doctor().missing_grants["probe"], strict=True))
    bench.grant_files("out", ".", write=True)
    bench.grant_mcp("notes", ["true"], tools=["look"])
    monkeypatch.setenv("API_TOKEN", "abcdef")
    assert bench.doctor().missing_grants == {}


def test_diff_notices_as_many_calls_that_are_not_the_same(bench):
    def reading(*paths):
        calls = "".join(f"await host.call('files.list', {{root: 'r', path: '{path}'}});" for path in paths)
        return f"export default async (input, host) => {{ if (input) {{ {calls} }} return null }}"

    document = task(capabilities=["files.list"], evaluation="read_only_behavior")
    bench.push(folder(reading(".", "probe"), document))
    bench.grant_files("r", ".")
    bench.run("probe", True)
    [change] = bench.diff(folder(reading(".", "."), document)).changed_runs
    assert [call.input["path"] for call in change.calls_dropped] == ["probe"]


def test_pull_keeps_a_file_that_no_stored_version_of_the_folder_holds(bench):
    first = bench.push(folder("export default () => null"))
    other = folder("export {default} from './lib'", at="other", **{"lib.ts": "export default () => null"})
    bench.push(other, first.version)
    Path("probe/lib.ts").write_bytes(b"// caf\xe9")
    with refused("would_overwrite", "lib.ts"):
        bench.pull("probe", "probe")
    assert "lib.ts" in bench.pull("probe", "probe", force=True).files


def test_the_note_follows_neither_a_refused_push_nor_an_undone_version(bench):
    first = bench.push(folder("export default () => null"))
    with refused("version_conflict"):
        bench.push(other := folder("export default (x) => x", at="other"))
    assert bench.drift("probe") is None
    bench.undo("probe", bench.push(other, first.version).version)
    assert "undone" in bench.drift("probe")
    bench.pull("probe")
    assert bench.drift("probe") is None


@pytest.mark.parametrize(("data", "lines"), [(b"1\r2\r", ["1", "2"]), ("1\r\n2\r\n".encode("utf-16"), [])])
def test_lines_end_in_any_way_and_another_encoding_is_refused_once(bench, command, data, lines):
    bench.push(folder("export default (x) => x"))
    Path("inputs").write_bytes(data)
    done = command("workbench", "run", "probe", "--each", "inputs")
    assert re.findall(r'"output":(\d)', done.stdout) == lines
    assert (len(done.stdout.splitlines()), "UTF-8" in done.stderr) == (len(lines), not lines)


def test_a_project_is_not_moved_onto_one_that_has_a_token(bench, project, tmp_path, pool):
    (tmp_path / "new").mkdir()
    with Workbench.open(project=tmp_path / "new", pool=pool) as there:
        there.init()
        there.create_token("ci")
        with refused("invalid_input", "tokens"):
            there.move(project)
        there.revoke_token("ci")
        assert there.move(project).id == bench.project.id


def test_neither_a_trial_elsewhere_nor_a_namesake_hides_a_routines_folder(bench):
    home = folder("export default () => null", at="routines/probe")
    pushed = bench.push(home)
    bench.submit(pushed.task, folder("export default () => null // a trial", at="scratch") / "routine.ts")
    assert bench.drift("probe") is None
    Path("probe").mkdir()
    (home / "routine.ts").write_text("export default () => null // edited")
    assert "// edited" in bench.diff("probe").changes.source
