"""Traces, and turning runs into cases."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import folder, live, refused, task
from tests.strategies import json_values
from workbench import Refusal, Unfinished, Workbench
from workbench.base.json_values import canonical
from workbench.base.yaml_reader import parse_yaml
from workbench.base.yaml_writer import append_items, dump_yaml

TASK = """\
# Totals, for the monthly report.
contract: {name: total, description: Add up a column., input_schema: {}, output_schema: {}, capabilities: [files.read]}
cases:
  # The first.
  - name: nothing
    input: null
    expected: {output: 0}  # of course

# The end.
"""
SOURCE = """export default async (path: string, host: Host) => {
  if (!path) return 0;
  const [header, ...rows] = (await host.call("files.read", { root: "data", path })).text.trim().split(/\\r?\\n/);
  if (header !== "amount") host.fail("header", header);
  return rows.reduce((sum, row) => sum + Number(row), Date.now() * Math.random() * 0);
}"""


@pytest.fixture
def total(bench):
    Path("total").mkdir()
    Path("total/task.yaml").write_text(TASK, encoding="utf-8-sig", newline="\r\n")
    Path("total/routine.ts").write_text(SOURCE)
    Path("excel.csv").write_text("amount\n1.5\n2\n", encoding="utf-8-sig", newline="\r\n")
    bench.grant_files("data", ".")
    return bench.push("total").version


def evidence(bench):
    return [case.evidence for case in bench.show("total").cases][1:]


def test_a_run_is_repeated_offline(bench):
    bench.bind("a.b", lambda _: "live")
    live(
        bench,
        "return [await host.call('a.b'), Math.random(), Date.now(), input && await host.call('a.c')]",
        capabilities=["a.b", "a.c"],
    )
    good, denied = bench.run("probe", 0), bench.run("probe", 1)
    bench.capabilities.clear()
    for run in good, denied:
        replayed = bench.replay(run.run[:10])
        assert (replayed.same, replayed.outcome) == (True, run.outcome)
    assert bench.replay(good.run, live(bench, "return 1")).outcome.code == "fixture_mismatch"


def test_a_frozen_run_passes_and_the_file_keeps_its_comments(bench, total):
    run = bench.run("total", "excel.csv")
    assert run.outcome.output == 3.5
    frozen = bench.freeze(run.run, name="from Excel")
    assert [copied.what.split()[0] for copied in frozen.copied] == ["the", "files.read", "the"]
    before, after = TASK.replace("\n", "\r\n").encode("utf-8-sig").split(b"\r\n\r\n")
    saved = Path("total/task.yaml").read_bytes()
    assert saved.startswith(before)
    assert saved.endswith(after)
    assert bench.push("total", total).passed
    assert evidence(bench) == ["authenticated trace"]


def test_an_incident_becomes_a_test_in_one_step(bench, total, command):
    Path("odd.csv").write_text("amount\n1\nn/a\n")
    run = bench.run("total", "odd.csv")
    assert run.outcome.code == "invalid_output"
    with refused("invalid_input", "expected={"):
        bench.freeze(run.run)
    assert "real data" in command("workbench", "freeze", run.run[:8], "--output", "1").stdout
    assert not bench.push("total", total).passed
    Path("total/routine.ts").write_text(SOURCE.replace("Number(row)", "(Number(row) || 0)"))
    assert bench.push("total", total).passed
    assert evidence(bench) == ["authenticated trace, with an expectation from a user"]


def test_only_this_store_can_authenticate_a_case_and_only_unedited(bench, total, tmp_path, pool):
    bench.freeze(bench.run("total", "excel.csv").run)
    with Workbench.open(tmp_path / "other.db", pool=pool) as other:
        other.push("total")
        assert evidence(other) == ["said to be recorded, but not by this store"]
    file = Path("total/task.yaml")
    file.write_bytes(file.read_bytes().replace(b"1.5", b"1.50"))
    assert bench.push("total", total).passed
    assert evidence(bench) == ["said to be recorded, but not by this store"]


def test_a_freeze_that_would_break_the_task_changes_nothing(bench, total):
    run, before = bench.run("total", "excel.csv").run, Path("total/task.yaml").read_bytes()
    with refused("invalid_task", "two cases"):
        bench.freeze(run, name="nothing")
    with refused("invalid_input", "probe"):
        bench.freeze(run, folder(""))
    assert Path("total/task.yaml").read_bytes() == before


def test_a_draft_is_recorded_reading_only_unless_allowed(bench):
    source = "export default (text, host) => host.call('files.write', {root: 'data', path: 'out', text})"
    draft = folder(source, task(name="total", capabilities=["files.write"]) | {"cases": []})
    bench.grant_files("data", ".", write=True)
    stopped = bench.record(draft, "x")
    assert (stopped.frozen, "--allow-effects" in stopped.outcome.message, Path("out").exists()) == (None, True, False)
    recorded = bench.record(draft, "x", allow_effects=True)
    assert Path("out").read_text() == "x"
    assert recorded.frozen.evidence == "authenticated trace, with the draft's own expectation"
    assert json.loads((draft / "task.json").read_text())["cases"][0]["expected_by"] == "draft"
    assert bench.push(draft).passed


def paying_draft(bench, body="return 1"):
    bench.bind("bank.pay", lambda _: "paid")
    source = f"export default async (sum, host) => {{ if (!sum) return null; await host.call('bank.pay'); {body} }}"
    return folder(source, task(capabilities=["bank.pay"]))


@pytest.mark.usefixtures("each_store")
@pytest.mark.parametrize(("body", "status"), [("return 1", "completed"), ("throw 1", "error")])
def test_a_draft_that_wrote_is_in_the_history_and_is_not_submitted(bench, body, status):
    draft = paying_draft(bench, body)
    assert bench.record(draft, 5).run is None
    recorded = bench.record(draft, 5, allow_effects=True)
    [run] = bench.history("probe").runs
    assert (run.run, run.status, bench.replay(run.run).same) == (recorded.run, status, True)
    with refused("not_found"):
        bench.evaluate(run.version)


def test_a_case_that_cannot_be_added_after_a_write_is_no_refusal(bench):
    draft = paying_draft(bench)
    bench.bind("bank.pay", lambda _: (draft / "task.json").write_text("{"))
    with refused("invalid_task", "made: bank.pay") as caught:
        bench.record(draft, 5, allow_effects=True)
    assert (type(caught.value), caught.value.exit_status, caught.value.details["outcome"].output) == (Unfinished, 1, 1)
    assert bench.trace(caught.value.details["run"]).trace.input == 5


def test_the_budget_erases_the_oldest_traces_of_the_routine_that_takes_most(each_store, bench, monkeypatch):
    def has_trace(run):
        with suppress(Refusal):
            return bool(bench.trace(run))
        return False

    monkeypatch.setenv("WORKBENCH_TRACE_BUDGET_MB", "1")
    for name in "modest", "greedy":
        live(bench, "if (input[0] === '!') throw 1; return 0", name=name)
    spared = [bench.run("modest", "x" * 100_000).run, bench.run("greedy", "!" * 100_000).run]
    many = [bench.run("greedy", "x" * 100_000).run for _ in range(12)]
    too_large = bench.run("greedy", "x" * 2_000_000).run
    assert list(map(has_trace, [*spared, *many, too_large])) == [True] * 2 + [False] * 4 + [True] * 8 + [False]
    assert len(bench.history("greedy").runs) == 14


def test_a_budget_that_is_no_number_is_refused_before_the_run(bench, monkeypatch):
    live(bench, "return 0")
    monkeypatch.setenv("WORKBENCH_TRACE_BUDGET_MB", "1GB")
    with refused("invalid_input", "WORKBENCH_TRACE_BUDGET_MB"):
        bench.run("probe", 1)


def test_traces_are_private_and_can_be_switched_off_and_erased(bench, tmp_path):
    def stored():
        return b"".join(file.read_bytes() for file in tmp_path.glob("store.db*"))

    live(bench, "return 0")
    first = bench.run("probe", "first marker").run
    assert {file.stat().st_mode & 0o777 for file in tmp_path.glob("store.db*")} == {0o600}
    bench.keep_traces(False)
    second = bench.run("probe", "second marker").run
    assert b"first marker" in stored()
    assert (bench.prune(older_than_days=1).pruned, bench.prune("probe").pruned) == (0, 1)
    assert b"marker" not in stored()
    for run in first, second:
        with refused("not_found", "no trace"):
            bench.replay(run)


LAYOUTS = [
    "cases:\n- a: 1\nz: 1",
    "é: 😀\ncases:   # why\n    -   a: |+\n          text\n\n# between\nz: 1\n",
    "b: &b {x: 1}\ncases:\n  - *b\n  -\n    a:\n      - *b\n    c:\n...\n",
    "cases:\n  - &first\n    a: 1\n  - {a: [\n     1]}  # flow\n",
    "cases: [{a: 1},  # one\n  {a: 2},]\nz: 1",
    "cases: []  # none yet\nz: 1\n",
    "z: 1\ncases:",
    "cases:\n  # none yet\nz: 1\n",
    "---\n  z:\n    - 1  # no cases\n",
    '{"z": 1, "cases": []}',
    "{z: 1}",
]


@settings(max_examples=500)
@given(st.sampled_from(LAYOUTS), json_values | st.text(" \n-#:a1e'\t", max_size=8))
def test_adding_to_any_layout_adds_that_item_and_keeps_the_comments(text, value):
    item, before = {"name": "new", "input": value}, parse_yaml(text, 10**6)
    edited = append_items(text, "cases", [item])
    assert canonical(parse_yaml(edited, 10**6)) == canonical(before | {"cases": [*(before.get("cases") or []), item]})
    assert all(line[line.index("#") :] in edited for line in text.splitlines() if "#" in line)
    assert canonical(parse_yaml(dump_yaml(item), 10**6)) == canonical(item)


def test_cases_frozen_at_once_are_all_kept(bench, total):
    runs = [bench.run("total", "excel.csv").run for _ in range(6)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(bench.freeze, runs))
    assert bench.prepare("total").cases == 7
