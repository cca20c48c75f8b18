"""The `workbench` command, as a user runs it."""

import json
import os
import pty
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.builders import call, case, folder, live, task
from workbench.interfaces.cli import main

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
    misused = workbench("run", "--nonsense", status=2)["error"]
    assert (misused["code"], "`workbench run --help`" in misused["message"]) == ("invalid_input", True)


@pytest.fixture
def in_process(monkeypatch, capsys):
    """Runs the command without the half second that a new process costs."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["workbench", *shlex.split(line)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().out

    return run


def test_every_result_has_a_form_for_people_and_one_as_json(in_process):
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
        ("grant http api https://a.test --header-env X-Key=API_KEY", "secret in API_KEY"),
        ("grants", "https://a.test"),
        ("search a probe", "capabilities"),
        ("status", "active"),
        ("record probe --input 1", "draft's own"),
        ("pull probe copy", "in copy"),
        ("types probe", "types.d.ts"),
        ("share probe", "is shared"),
        ("unshare probe", "not shared"),
        ("exclude probe", "excluded"),
        ("include probe", "available"),
        ("traces off", "no trace"),
        ("prune", "erased"),
        ("doctor", "cannot open a file"),
    ]:
        status, text = in_process(line)
        assert (status, words in text) == (0, True), line
        status, text = in_process(f"{line} --json")
        assert (status, type(json.loads(text))) == (0, dict), line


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


def test_each_line_gets_a_document_and_a_refused_line_fails_the_command(bench, command):
    live(bench, "return input")
    Path("inputs.jsonl").write_bytes(b'\xef\xbb\xbf1\r\n\r\n{oops\r\n"\xe9"\r\n"\xe2\x80\xa8"')
    done = command("workbench", "run", "probe", "--each", "inputs.jsonl")
    first, bad, latin, last = map(json.loads, done.stdout.split("\n")[:-1])
    assert (done.returncode, first["outcome"]["output"], last["outcome"]["output"]) == (1, 1, "\u2028")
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


@pytest.mark.parametrize("folder", [task.parent for task in sorted(EXAMPLES.glob("*/task.yaml"))], ids=lambda f: f.name)
def test_an_example_passes_and_stands_an_audit(bench, folder):
    audit = bench.audit(folder, inputs=500)
    assert audit.score >= 0.9, audit.mutants.survivors
    assert not audit.fuzz.failures


def test_a_program_can_write_one_line_and_wait_for_its_answer(bench):
    live(bench, "return input")
    line = [Path(sys.executable).with_name("workbench"), "run", "probe", "--each", "-"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as runner:
        for number in 1, 2:
            runner.stdin.write(b"%d\n" % number)
            assert json.loads(runner.stdout.readline())["outcome"]["output"] == number


def test_a_terminated_run_lists_its_writes(bench):
    bench.grant_files("data", ".", write=True)
    body = "for (const path of 'ab') await host.call('files.write', {root: 'data', path, text: ''}); for (;;);"
    live(bench, body, capabilities=["files.write"], limits={"cpu_ms": 60_000})
    line = [Path(sys.executable).with_name("workbench"), "run", "probe", "--input", "1", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as runner:
        while not Path("b").exists() and runner.poll() is None:
            time.sleep(0.01)
        runner.terminate()
        assert "made: files.write data:a" in runner.stderr.read()
        assert "made: files.write data:a" in json.load(runner.stdout)["error"]["message"]
    [run] = bench.history("probe").runs
    assert (runner.returncode, run.status) == (130, "interrupted")
    assert "made: files.write data:a" in bench.trace(run.run).trace.outcome.message


@pytest.mark.parametrize(
    ("lines", "status", "written"),
    [
        ('"a"\n"b"\n', 0, ["a", "b"]),
        ('"a"\n7\n', 1, ["a"]),
        ('{oops\n"a"\n', 1, ["a"]),
        ("7\n{oops\n", 2, []),
        ('[\n"a",\n"b"\n]\n', 2, []),
        ('["a",\r\n"b"\r\n]', 2, []),
        ('{"names": [\n"a"\n]}', 2, []),
    ],
)
def test_each_exits_2_only_if_nothing_ran(bench, in_process, lines, status, written):
    Path("out").mkdir()
    bench.grant_files("out", "out", write=True)
    body = "return host.call('files.write', {root: 'out', path: input, text: ''})"
    live(bench, body, capabilities=["files.write"], input_schema={"type": ["null", "string"]})
    Path("lines").write_text(lines)
    assert in_process("run probe --each lines")[0] == status
    assert sorted(file.name for file in Path("out").iterdir()) == written


def test_a_file_whose_name_is_not_utf_8_is_not_refused_after_it_was_written(bench, in_process):
    name = os.fsdecode(b"caf\xe9.db")
    status, text = in_process(f"backup {name} --json")
    assert (status, json.loads(text), Path(name).exists()) == (0, {"file": name}, True)


def test_a_file_without_inputs_says_so(bench, command):
    live(bench, "return input")
    done = command("workbench", "run", "probe", "--each", "-", input="\n")
    assert (done.returncode, done.stdout, "holds no input" in done.stderr) == (0, "", True)
