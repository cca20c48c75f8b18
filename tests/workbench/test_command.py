"""The `workbench` command, as a user runs it."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from tests.building import call, case, folder, live, task

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_whole_lifecycle_as_json(command):
    def workbench(*arguments, status=0):
        done = command("workbench", *arguments, "--json")
        assert done.returncode == status, done.stdout
        return done.document

    assert workbench("list", status=2)["error"]["code"] == "unknown_project"
    folder("export default (n: number) => n * 2", task(case(1, 2)))
    frozen = workbench("prepare", "probe/task.json")["task"]
    version = workbench("submit", frozen[:8], "probe/routine.ts")["version"]
    assert workbench("show", "probe")["version"] is None
    evaluation = workbench("evaluate", version)
    assert evaluation["cases"] == [{"name": "case 1", "passed": True, "outcome": {"status": "completed", "output": 2}}]
    assert workbench("activate", version) == {"name": "probe", "task": frozen, "version": version}
    assert workbench("show", "probe")["hint"]["expected_version"] == version
    assert workbench("run", "probe", "--input", "4")["outcome"]["output"] == 8
    assert workbench("run", "probe", "--input", '"x"', status=1)["outcome"]["code"] == "invalid_output"
    assert workbench("run", "probe", "--input", "{x}", status=2)["error"]["code"] == "invalid_input"
    assert workbench("undo", "probe", "--expect", version)["version"] is None
    assert workbench("run", "--nonsense", status=2)["error"]["code"] == "invalid_input"


def test_every_result_has_a_form_for_people(command):
    folder("export default () => null")
    for line, words in [
        ("init", "is a project"),
        ("test probe", "1 of 1 case passed"),
        ("push probe", "is now active"),
        ("run probe", "null"),
        ("pause probe", "is paused"),
        ("list", "(paused)"),
        ("resume probe", "no longer paused"),
        ("show probe", "case 1 (written by a user)"),
        ("history probe", "completed"),
        ("grant files data .", "may read"),
        ("verify", "3 records"),
        ("doctor", "cannot open a file"),
    ]:
        done = command("workbench", *line.split())
        assert (done.returncode, words in done.stdout) == (0, True), done


def test_a_failing_case_is_readable_and_cannot_drive_the_terminal(command):
    source = 'export default (_, host) => {\n  console.log("\\x1b[2Jhello");\n  return host.call("a.b", {n: 2});\n}'
    done = command(
        "workbench", "push", folder(source, task(case(calls=[call("a.b", {"n": 1})], origin="interpretation")))
    )
    assert done.returncode == 1
    assert done.stdout.splitlines()[:6] == [
        "FAIL case 1 (interpretation)",
        '  expected call: a.b {"n": 1}',
        '  made call:     a.b {"n": 2}',
        "  call.input.n: expected 1, got 2",
        "  at routine.ts:3:15",
        "  log: \\x1b[2Jhello",
    ]


def test_each_line_gets_a_document_and_the_worst_status_wins(bench, command):
    live(bench, "return input")
    Path("inputs.jsonl").write_bytes(b'\xef\xbb\xbf1\r\n\r\n{oops\r\n"\xe9"\r\n"\xe2\x80\xa8"')
    done = command("workbench", "run", "probe", "--each", "inputs.jsonl")
    first, bad, latin, last = map(json.loads, done.stdout.split("\n")[:-1])
    assert (done.returncode, first["outcome"]["output"], last["outcome"]["output"]) == (2, 1, "\u2028")
    assert "Line 3" in bad["error"]["message"]
    assert "UTF-8" in latin["error"]["message"]


@pytest.mark.parametrize(("answer", "meanwhile", "status"), [("y", False, 0), ("n", False, 2), ("y", True, 2)])
def test_at_a_terminal_it_asks_and_swaps_against_what_it_showed(bench, answer, meanwhile, status):
    shown = live(bench, "return 1")
    ours, theirs = pty.openpty()
    line = [Path(sys.executable).with_name("workbench"), "push", folder("export default () => null")]
    with subprocess.Popen(line, stdin=theirs, stderr=theirs, stdout=subprocess.DEVNULL) as asking:
        question = b""
        while b"[y/N]" not in question:
            question += os.read(ours, 1000)
        assert shown[:12].encode() in question
        standing = live(bench, "return 2") if meanwhile else shown
        os.write(ours, f"{answer}\n".encode())
    os.close(ours)
    os.close(theirs)
    assert asking.returncode == status
    assert (bench.show("probe").version == standing) == (status == 2)


def test_the_examples_pass(bench):
    report = bench.test(EXAMPLES)
    assert report.passed
    assert {routine.name for routine in report.routines} >= {"config-check", "csv-cleanup", "log-summary"}


def test_the_demo_tells_its_story_and_leaves_the_users_store_alone(command, tmp_path):
    done = command("python", EXAMPLES / "demo.py")
    assert done.returncode == 0, done.stderr
    assert "output.errors[0].message: expected" in done.stdout
    assert '"message": "database timeout after N ms"' in done.stdout
    assert "version_conflict" in done.stderr
    assert not (tmp_path / "store.db").exists()
