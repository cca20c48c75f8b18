"""Judging a version against its cases."""

from pathlib import Path

import pytest

from sandboxes.outcomes import Errored
from sandboxes.program import engine_identity
from tests.builders import call, case, evaluated, folder, refused, submitted, task
from workbench import Workbench
from workbench.routines import records
from workbench.routines.version import CaseResult, Evaluation
from workbench.store import tables

READER = """export default async (paths: string[], host: Host) => {
  let all = "";
  console.log("reading", paths);
  for (const path of paths)
    all += await host.call("files.read", { root: "r", path }).then((file) => file.text, (error) => error.code);
  return all;
}"""


def read(path, text=None, error=None):
    return call("files.read", {"path": path, "root": "r"}, {"text": text}, error)


RECORDED = [read("a", "A"), read("b", error="gone")]


@pytest.mark.parametrize(
    ("paths", "output", "exact", "loose"),
    [
        ("ab", "Agone", True, True),
        ("ba", "goneA", False, True),
        ("aba", "AgoneA", False, True),
        ("a", "A", False, True),
        ("abc", "Agone", False, False),
    ],
)
def test_the_two_matching_modes(bench, paths, output, exact, loose):
    for mode, passes in ("exact_calls", exact), ("read_only_behavior", loose):
        [result] = evaluated(bench, READER, case(list(paths), output, calls=RECORDED), evaluation=mode)
        assert result.passed == passes
        assert passes or result.outcome.code == "fixture_mismatch"


def test_a_mismatch_shows_both_calls_the_log_and_the_line(bench):
    [result] = evaluated(bench, READER, case(["a", "c"], "", calls=RECORDED))
    assert (result.expected_call.input["path"], result.made_call.input["path"]) == ("b", "c")
    assert [(found.path, found.expected, found.actual) for found in result.differences] == [
        ("call.input.path", '"b"', '"c"')
    ]
    assert list(result.log) == ['reading ["a", "c"]']
    assert result.place.startswith("routine.ts:5:")


def test_an_uncaught_capability_error_points_at_its_call(bench):
    source = 'export default async (_, host) => {\n  await 0;\n  await host.call("a.b", 1);\n}'
    [result] = evaluated(bench, source, case(calls=[call("a.b", 1, error="gone")]))
    assert (result.outcome.code, result.outcome.place) == ("exception", "routine.ts:3:14")


def test_differences_are_given_by_json_path(bench):
    expected = {"rows": [{"n": 1}, {"n": 2}], "ok": True, "same": 1.0, "text": "x" * 500 + "a"}
    actual = {"rows": [{"n": 1, "a b": 0}], "ok": 1, "same": 1, "text": "x" * 500 + "b"}
    [result] = evaluated(bench, "export default (input) => input", case(actual, expected))
    found = {difference.path: (difference.expected, difference.actual) for difference in result.differences}
    assert [side[-3:] for side in found.pop("output.text")] == ['xa"', 'xb"']
    assert found == {
        "output.ok": ("true", "1"),
        'output.rows[0]["a b"]': (None, "0"),
        "output.rows[1]": ('{"n": 2}', None),
    }


@pytest.mark.parametrize(
    ("ending", "expected", "passes"),
    [
        ("notApplicable('why')", {"status": "not_applicable"}, True),
        ("notApplicable('why')", {"status": "not_applicable", "reason": "other"}, False),
        ("notApplicable('why')", {"output": None}, False),
        ("needsAgent('why', {a: 1})", {"status": "needs_agent", "context": {"a": 1}}, True),
        ("needsAgent('why', {a: 1})", {"status": "needs_agent"}, False),
        ("needsAgent('why')", {"status": "needs_agent"}, True),
        ("fail('a', 'why')", {"status": "failed", "code": "a"}, True),
        ("fail('a', 'why')", {"status": "failed", "code": "b"}, False),
        ("call('a.b').catch(() => host.fail('denied', ''))", {"status": "failed", "code": "denied"}, False),
    ],
)
def test_only_reason_and_message_may_be_left_out(bench, ending, expected, passes):
    assert evaluated(bench, f"export default (_, host) => host.{ending}", case(expected=expected))[0].passed == passes


def test_an_output_that_breaks_its_schema_is_invalid(bench):
    [result] = evaluated(
        bench, "export default () => ['x']", case(output=[1]), output_schema={"items": {"type": "integer"}}
    )
    assert result.outcome.code == "invalid_output"
    assert "output[0]" in result.outcome.message


def test_a_fixture_is_not_a_grant_and_a_grant_is_not_a_fixture(bench):
    Path("a").write_text("real")
    routine = folder(READER, task(case(["a"], "A", calls=RECORDED[:1])))
    assert bench.push(routine).passed
    assert bench.run("probe", ["a"]).outcome.code == "denied"
    bench.grant_files("r", ".")
    assert (
        evaluated(bench, READER, case(["a"], "real"), capabilities=["files.read"])[0].outcome.code == "fixture_mismatch"
    )


def test_the_first_evaluation_is_kept(bench):
    version = submitted(bench, "export default () => 1")
    first = bench.evaluate(version)
    assert not first.passed
    again = bench.evaluate(version[:8])
    assert (again.evaluated_at, again.cases[0].outcome) == (first.evaluated_at, first.cases[0].outcome)


def test_huge_wrong_outputs_do_not_pile_up(bench):
    results = evaluated(bench, "export default () => 'x'.repeat(3e6)", *[case()] * 20)
    assert all(result.differences for result in results)
    assert sum(len(result.outcome.output) for result in results) < 34e6


def test_testing_folders_stores_nothing_and_reports_each(pool, tmp_path):
    folder("export default () => null", at="all/good")
    folder("export default () => 1", at="all/wrong")
    folder("export default (", at="all/broken")
    with Workbench.open(pool=pool) as bench:
        report = bench.test("all")
        assert [(one.passed, one.error and one.error["code"]) for one in report.routines] == [
            (False, "invalid_source"),
            (True, None),
            (False, None),
        ]
        assert not report.passed
        Path("empty").mkdir()
        with refused("not_found"):
            bench.test("all/good", "empty")
    assert not (tmp_path / "store.db").exists()


@pytest.mark.parametrize(("handling", "passes"), [("", False), (".catch(() => 0)", True)])
def test_a_failed_call_that_nothing_awaited_is_not_a_success(bench, handling, passes):
    source = f"export default async (_, host) => {{ host.call('a.write', 1){handling}; return host.call('a.b', 1) }}"
    [result] = evaluated(bench, source, case(calls=[call("a.write", 1, error="full"), call("a.b", 1)]))
    assert result.passed == passes
    assert passes or "a.write failed" in result.outcome.message


@pytest.mark.parametrize("code", ["timeout", "memory"])
def test_a_failure_by_a_limit_alone_is_evaluated_again(bench, code):
    def unlucky(version, *codes):
        """Keep a failure, as a busy machine gives it."""
        cases = [CaseResult(one, False, Errored(one, "It was stopped.")) for one in codes]
        with bench.store.write() as connection:
            records.keep_evaluation(connection, Evaluation(1, version, engine_identity(), False, "", cases=cases))
        return version

    version = unlucky(submitted(bench, "export default () => null"), code)
    assert bench.evaluate(version).passed
    assert bench.activate(unlucky(version, code)).version == version  # a pass is final
    assert not bench.evaluate(unlucky(submitted(bench, "export default () => null // 2"), code, "exception")).passed

    with bench.store.write() as connection:  # as after an upgrade of the engine
        connection.execute(tables.evaluations.delete())
    unlucky(version, code)
    assert bench.run("probe").outcome.status == "completed"
