"""Automatic improvement, and recovery from it."""

from pathlib import Path

import pytest

from tests.builders import activated, call, case, task
from workbench import Workbench

SLOW = "export default (n) => { let sum = 0; for (let i = 0; i < 3e5; i++) sum += Math.sin(i); return sum > 9 ? 0 : n }"
READ = "(await host.call('files.read', {root: 'data', path: 'a'})).text"


def reader(reads, special=""):
    return f"""export default async (input, host) => {{
      let text;
      for (let i = 0; i < {reads}; i++) text = {READ};
      {special};
      if (input === 'give up') host.fail('no', '');
      return text + input.trim();
    }}"""


@pytest.fixture
def baseline(bench):
    Path("a").write_text("A")
    bench.grant_files("data", ".")
    recorded = [call("files.read", {"root": "data", "path": "a"}, {"text": "A"})]
    return activated(bench, reader(5), task(case("x", "Ax", calls=recorded), evaluation="read_only_behavior"))


def test_less_cpu_time_wins_and_the_author_sees_no_trace(bench):
    slow = activated(bench, SLOW, task(case(1, 1)))
    activated(bench, SLOW, task(case(1, 1), name="unused"))
    bench.run("probe", "private marker")
    prompts = []
    [result] = bench.improve_all(lambda prompt: prompts.append(prompt) or "export default (n) => n").routines
    shown = bench.show("probe")
    assert (result.baseline, shown.version, shown.activated_by) == (slow, result.version, "improvement")
    assert "marker" not in prompts[0]


@pytest.mark.parametrize(
    ("candidate", "reason"),
    [
        (f"// tidied\n{reader(5)}", "the same code"),
        (reader(5).replace("text", "content").replace(".content", ".text"), "no clear benefit"),
        (reader(1, "for (let i = 0; i < 1e5; i++) Math.random()"), "no clear benefit"),
        (reader(1, "if (input === 'y') text = ''"), "disagrees"),
        (reader(1, "text = ''"), "fails"),
    ],
    ids=["same", "renamed", "fewer calls but slower", "differs on a trace", "fails"],
)
def test_anything_else_leaves_the_baseline(bench, baseline, candidate, reason):
    bench.run("probe", "y")
    assert reason in bench.improve("probe", lambda _: candidate, tries=1).reason
    assert bench.show("probe").version == baseline


def test_only_the_improved_versions_own_fault_in_its_own_project_restores_the_baseline(bench, baseline, tmp_path, pool):
    candidate = reader(1, "if (input === 'trap') null.x")
    improved = bench.improve("probe", lambda _: candidate)
    assert (improved.benefit.calls_before, improved.benefit.calls_after) == (5, 1)
    bench.share("probe")
    with Workbench.open(project=tmp_path, pool=pool) as receiver:
        receiver.init()
        receiver.accept("probe")
        receiver.grant_files("data", ".")
        assert receiver.run("probe", "trap").outcome.code == "exception"
    assert bench.run("probe", "give up").outcome.status == "failed"
    assert bench.run("probe", 5).outcome.code == "exception"  # bad input, on which the baseline fails too
    Path("a").rename("b")
    assert bench.run("probe", "x").outcome.code == "exception"
    Path("b").rename("a")
    bench.revoke("files", "data")
    assert bench.run("probe", "x").outcome.code == "denied"
    assert bench.show("probe").version == improved.version

    bench.grant_files("data", ".")
    failure = bench.run("probe", "trap")
    last = bench.history("probe").events[-1]
    assert (last.action, last.actor, last.version, failure.run[:12] in last.reason) == (
        "undo",
        "recovery",
        baseline,
        True,
    )
    assert "active again" in failure.note
    assert bench.run("probe", "trap").outcome.output == "Atrap"
    assert "undone before" in bench.improve("probe", lambda _: candidate, tries=1).reason


def test_a_version_that_a_person_activated_is_never_taken_back(bench, baseline):
    own = activated(bench, reader(1, "if (input === 'trap') null.x"), bench.admit("probe").task.document())
    assert bench.run("probe", "trap").outcome.code == "exception"
    assert bench.show("probe").version == own


def test_bad_input_is_not_blamed_on_an_improvement_that_reads_less(bench):
    Path("a").write_text("A")
    bench.grant_files("data", ".")
    recorded = [call("files.read", {"root": "data", "path": "a"}, {"text": "A"})]
    source = f"export default async (input, host) => {{ {READ}; return input.trim() }}"
    activated(bench, source, task(case("x", "x", calls=recorded), evaluation="read_only_behavior"))
    improved = bench.improve("probe", lambda _: source.replace(READ, "")).version
    assert (bench.run("probe", 5).outcome.code, bench.show("probe").version) == ("exception", improved)
