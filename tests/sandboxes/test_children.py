"""The rules for every child process, and for idle workers."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandboxes.children import Child, guarded_command, temporary_folder
from sandboxes.pool import WORKERS_KEPT
from tests.builders import live, refused
from tests.http_server import serving
from tests.processes import announced, eventually, has_ended, no_child_left
from workbench import Workbench


def shell(script, **options):
    return Child(["sh", "-c", script], stdin=PIPE, stdout=PIPE, stderr=PIPE, **options)


@settings(max_examples=15)
@given(st.binary(max_size=8), st.integers(0, 60_000), st.integers(1, 300_000))
def test_the_start_of_the_output_and_the_end_of_the_errors_are_kept(piece, times, limit):
    text = piece * times
    script = "import sys; text = sys.stdin.buffer.read(); sys.stdout.buffer.write(text); sys.stderr.buffer.write(text)"
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    child = Child([sys.executable, "-IS", "-c", script], max_output=limit, max_errors=limit, **pipes)
    assert child.finish(text, 60) == (0, text[:limit], text[-limit:])


@pytest.mark.parametrize("script", ["yes", "yes >&2", "sleep 600", "exec sleep 600 <&- >&- 2>&-"])
def test_a_child_that_never_reads_and_never_ends_is_killed_at_its_time_limit(script):
    with no_child_left():
        done = shell(script, max_output=10, max_errors=10).finish(b"x" * 1_000_000, 0.2)
    assert done.status is None
    assert len(done.output + done.errors) <= 10


def test_what_a_child_started_ends_with_it():
    assert shell("sleep 600 & echo $! > pid; exit 3").finish().status == 3
    eventually(lambda: not psutil.pid_exists(pid := int(Path("pid").read_text())) or has_ended(psutil.Process(pid)))


def test_a_process_that_left_the_session_and_holds_the_pipes_is_not_waited_for():
    script = "import subprocess; print(subprocess.Popen(['sleep', '600'], start_new_session=True).pid)"
    done = Child([sys.executable, "-IS", "-c", script], stdout=PIPE).finish()
    os.kill(int(done.output), signal.SIGKILL)
    assert done.status == 0


@pytest.mark.parametrize(("trap", "status"), [("exit 5", 5), ("", -signal.SIGKILL)])
def test_a_child_is_asked_to_stop_before_it_is_killed(monkeypatch, trap, status):
    monkeypatch.setattr("sandboxes.children.GRACE_SECONDS", 60 if trap else 0.1)
    with shell(f"trap '{trap}' TERM; echo ready; while :; do sleep 0.05; done") as child:
        assert child.read_line(60) == b"ready"
        assert child.stop() == status


def test_a_line_that_is_late_can_be_told_from_a_child_that_has_ended():
    with shell("printf a; read word; echo $word; echo oops >&2; printf unfinished") as child:
        assert child.read_line(0.05) is None
        child.write_line(b"b")
        assert [child.read_line(60), child.read_line(60), child.take_errors()] == [b"ab", b"", b"oops\n"]


OWNER = """
import os, subprocess, sys
from sandboxes.children import Child, guarded_command, run_afterwards, temporary_folder
stubborn = ["sh", "-c", "trap '' TERM HUP; sleep 600 & echo $! > $0; wait"]
with run_afterwards(["touch", os.path.abspath("cleaned")]), temporary_folder("test-") as folder:
    (folder / "key").touch()
    Child([*stubborn, "own"])
    subprocess.Popen(guarded_command([*stubborn, "wrapped"]), start_new_session=True)
    if os.fork():
        print(folder, flush=True)
    sys.stdin.read()
    os._exit(0)
"""


def test_an_owner_that_is_killed_leaves_nothing_even_while_its_fork_lives():
    with subprocess.Popen([sys.executable, "-c", OWNER], stdin=PIPE, stdout=PIPE, text=True) as owner:
        folder = Path(owner.stdout.readline().strip())
        started = [announced("own"), announced("wrapped")]
        assert (folder / "key").exists()
        owner.kill()
        eventually(lambda: all(map(has_ended, started)) and not folder.exists() and Path("cleaned").exists())


INTERRUPTED_FORK = """
import os
from sandboxes.children import Child, run_afterwards, temporary_folder
with run_afterwards(["touch", "cleaned"]), temporary_folder("test-") as folder, Child(["sleep", "600"]) as child:
    if not (fork := os.fork()):
        raise KeyboardInterrupt
    os.waitpid(fork, 0)
    print(child.alive, folder.exists(), os.path.exists("cleaned"))
print(child.alive, folder.exists(), os.path.exists("cleaned"))
"""


def test_a_fork_that_ends_leaves_its_parents_children_and_folders_alone():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_FORK], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["True True False", "False False True"]


def test_a_temporary_folder_is_removed_with_its_read_only_parts_but_not_what_it_links_to():
    Path("outside").mkdir(0o500)
    with temporary_folder("test-") as folder:
        (folder / "cache").mkdir()
        (folder / "cache" / "link").symlink_to(Path("outside").absolute())
        (folder / "cache").chmod(0o500)
    assert (folder.exists(), Path("outside").stat().st_mode & 0o777) == (False, 0o500)


def test_a_guarded_command_that_is_missing_says_so():
    done = Child(guarded_command(["/no/such/program"]), stderr=PIPE).finish()
    assert (done.status, b"/no/such/program" in done.errors) == (1, True)


def test_idle_workers_go_away_without_another_run(monkeypatch):
    monkeypatch.setattr("sandboxes.pool.IDLE_SECONDS", 0.05)
    before = set(psutil.Process().children())
    with Workbench.open() as bench:
        live(bench, "return input && host.call('a.nest', input - 1)", capabilities=["a.nest"])
        bench.bind("a.nest", lambda depth: bench.run("probe", depth).outcome.output)
        assert bench.run("probe", WORKERS_KEPT + 1).outcome.output == 0  # each level holds a worker
        eventually(lambda: len(set(psutil.Process().children()) - before) == WORKERS_KEPT)
        assert bench.run("probe", 1).outcome.output == 0


def test_a_run_that_needs_longer_than_a_worker_may_be_silent_ends_as_a_timeout(bench, monkeypatch):
    live(bench, "for (;;);", limits={"cpu_ms": 2000})
    bench.run("probe", None)
    monkeypatch.setattr("sandboxes.process.SILENT_SECONDS", 1.5)
    assert bench.run("probe", 1).outcome.code == "timeout"


def test_a_worker_that_is_silent_is_lost(monkeypatch):
    before = set(psutil.Process().children())
    with Workbench.open() as bench:
        live(bench, "return input")
        for worker in set(psutil.Process().children()) - before:
            worker.suspend()
        monkeypatch.setattr("sandboxes.process.SILENT_SECONDS", 0.1)
        with refused("worker_lost", "stopped answering"):
            bench.run("probe", 1)


FORKING = """
import os, sys
from workbench import Workbench
with Workbench.open() as bench:
    def ask(who):
        print(who, bench.run("probe", "x").outcome.output, flush=True)
    ask("parent")
    for asks in True, False:
        if not (child := os.fork()):
            if asks:
                ask("child")
            sys.exit()
        assert os.waitpid(child, 0)[1] == 0
    ask("parent")
"""


def test_a_forked_host_gets_its_answers_and_exits_and_its_parent_goes_on(bench, command):
    with serving(lambda request: (200, {}, [7])) as server:
        bench.grant_http("s", server.url)
        body = "return (await host.call('http.request', {service: 's', path: input})).body[0]"
        live(bench, body, capabilities=["http.request"], input_schema={"pattern": "^x"})
        done = command("python", "-c", FORKING)
    assert (done.stdout.splitlines(), done.stderr) == (["parent 7", "child 7", "parent 7"], "")
