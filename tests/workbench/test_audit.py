"""Auditing a routine's cases."""

from pathlib import Path
from random import Random

import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.building import call, case, folder, refused, task
from tests.strategies import json_values
from workbench.acceptance.audit.inputs import Inputs, smaller

DISCOUNT = """export default (total: number) => {
  console.log("total", total > 1);
  if (total >= 100) return total - 10;
  return total;
}"""
NUMBERS = {"input_schema": {"type": "number"}}


def test_a_survivor_names_its_line_and_dies_once_a_case_covers_it(bench):
    weak = bench.audit(folder(DISCOUNT, task(case(50, 50), case(200, 190), **NUMBERS)))
    assert [(one.line, one.change) for one in weak.mutants.survivors] == [(3, "`>=` → `>`"), (3, "`100` → `(100 + 1)`")]
    assert weak == bench.audit("probe")
    assert (weak.fuzz.failures, weak.looks_hard_coded) == ([], False)
    strong = bench.audit(
        folder(DISCOUNT, task(case(50, 50), case(100, 90), case(200, 190), **NUMBERS)), inputs=0
    ).mutants
    assert strong.killed == strong.total == weak.mutants.total


def test_packages_are_left_alone_and_a_looping_mutant_costs_no_worker(bench, monkeypatch):
    source = """import {one} from 'tiny';
        export default (n) => { let sum = 0; for (let i = 0; i < n; i++) sum += one(); return sum }"""
    routine = folder(source, task(case(3, 3)), **{"node_modules/tiny/index.js": "exports.one = () => 2 > 1 ? 1 : 0"})
    deaths = []
    monkeypatch.setattr("sandboxes.process.past_limit", lambda *why: deaths.append(why))
    mutants = bench.audit(routine, inputs=0).mutants
    assert (mutants.total, mutants.killed, deaths) == (7, 7, [])


def test_a_source_that_only_knows_the_answers_is_exposed(bench):
    source = "export default (word: string) => word === 'apple' ? 'elppa' : word === 'melon' ? 'nolem' : ''"
    audit = bench.audit(
        folder(source, task(case("apple", "elppa"), case("melon", "nolem"), input_schema={"type": "string"}))
    )
    assert audit.looks_hard_coded
    assert [one.literal for one in audit.copied_literals] == ['"apple"', '"elppa"', '"melon"', '"nolem"']


def test_a_fresh_failure_is_shrunk_and_one_command_makes_it_a_case(bench, command):
    source = "export default ({rows}) => {\n  return rows.map((row) => 10 / row.n);\n}"
    rows = {
        "type": "array",
        "items": {"type": "object", "properties": {"n": {"type": "integer"}, "note": {}}, "required": ["n"]},
    }
    routine = folder(
        source,
        task(
            case({"rows": [{"n": 2}]}, [5]),
            input_schema={"type": "object", "properties": {"rows": rows}, "required": ["rows"]},
        ),
    )
    [failure] = bench.audit(routine).fuzz.failures
    assert (failure.code, failure.case["input"]) == ("invalid_output", {"rows": [{"n": 0}]})
    done = command("workbench", "audit", routine)
    assert (done.returncode, f"--adopt {failure.id}" in done.stdout) == (1, True)
    assert command("workbench", "audit", routine, "--adopt", failure.id, "--output", "[0]").returncode == 0
    assert not bench.test(routine).passed
    Path("probe/routine.ts").write_text(source.replace("10 / row.n", "row.n && 10 / row.n"))
    assert bench.audit(routine).passed


def test_recorded_calls_are_varied_and_made_to_fail_and_others_are_not_judged(bench):
    source = """export default async (path, host) => {
        const {text} = await host.call('files.read', {root: 'r', path});
        return JSON.parse(text) }"""
    read = call("files.read", {"root": "r", "path": "a"}, {"text": "[1, 2]"})
    fuzz = bench.audit(folder(source, task(case("a", [1, 2], calls=[read]), input_schema={"type": "string"}))).fuzz
    failed, varied = fuzz.failures
    assert (failed.failed_call, failed.place[:12], varied.place[:12]) == ("files.read", "routine.ts:2", "routine.ts:3")
    assert varied.case["calls"][0]["result"] == {"text": ""}
    assert 0 < fuzz.not_judged < fuzz.runs


def test_an_input_that_never_ends_is_reported_as_a_limit(bench):
    routine = folder(
        "export default (n) => { while (n !== 0) n--; return 0 }", task(case(3, 0), limits={"cpu_ms": 50}, **NUMBERS)
    )
    assert [failure.code for failure in bench.audit(routine).fuzz.failures] == ["timeout"]


def test_a_required_score_is_enforced_at_activation(bench):
    weak = [case(50, 50), case(200, 190)]
    routine = folder(DISCOUNT, task(*weak, min_mutation_score=0.9))
    assert not bench.test(routine).passed
    with refused("weak_cases", "90.0%"):
        bench.push(routine)
    strong = bench.push(folder(DISCOUNT, task(*weak, case(100, 90), min_mutation_score=0.9)))
    with refused("cases_changed", "lowered"):
        bench.push(folder(DISCOUNT, task(*weak, case(100, 90))), strong.version)
    assert bench.prepare(task(min_mutation_score=0)).task == bench.prepare(task()).task


@pytest.mark.parametrize(
    "schema",
    [
        {
            "type": "object",
            "properties": {"a": {"enum": [1, "x"]}, "b": {"type": ["string", "null"], "minLength": 3}},
            "required": ["b"],
        },
        {"$defs": {"tree": {"type": "array", "items": {"$ref": "#/$defs/tree"}}}, "$ref": "#/$defs/tree"},
        {"oneOf": [{"type": "integer", "minimum": 5000}, {"type": "string", "format": "date"}]},
    ],
)
def test_made_inputs_often_fit_their_schema(schema):
    inputs, fits = Inputs(schema, [], Random(0)), jsonschema_rs.validator_for(schema, validate_formats=True).is_valid
    assert sum(fits(inputs.made()) for _ in range(200)) > 60


@settings(max_examples=100)
@given(json_values, st.booleans())
def test_shrinking_never_offers_the_same_value(value, keep_keys):
    assert value not in list(smaller(value, keep_keys))


@pytest.mark.parametrize(
    ("source", "cases", "suspect"),
    [
        (
            "(s) => s === 'say \"hi\"' ? 'SAY \"HI\"' : s === 'pear' ? 'PEAR' : s",
            {'say "hi"': 'SAY "HI"', "pear": "PEAR"},
            True,
        ),
        ("(s) => ({apple: 'APPLE', pear: 'PEAR'})[s] ?? s", {"apple": "APPLE", "pear": "PEAR"}, True),
        ("(n) => n >= 90 ? 'great' : n >= 50 ? 'pass' : 'fail'", {90: "great", 50: "pass", 49: "fail"}, False),
    ],
)
def test_looking_answers_up_is_suspect_and_grading_on_a_scale_is_not(bench, source, cases, suspect):
    routine = folder(f"export default {source}", task(*(case(*pair) for pair in cases.items())))
    assert bench.audit(routine, inputs=300).looks_hard_coded == suspect


def test_patterns_are_mutated(bench):
    routine = folder(r"export default (s) => /^[a+]+\+$/i.test(s)", task(case("aa+", True), case("!a+", False)))
    mutants = bench.audit(routine, inputs=0).mutants
    assert (mutants.total, [one.change.split(" → ")[1] for one in mutants.survivors]) == (
        4,
        [r"`/^[a+]+\+/i`", r"`/^[a+]+\+$/`"],
    )


def test_a_failure_that_takes_longer_than_any_case_is_still_found(bench):
    source = """export default (late) => { let t = 0; for (let i = 0; late && i < 6e7; i++) t = (t + i) % 7;
        if (late) throw new Error(t); return 0 }"""
    routine = folder(source, task(case(False, 0), input_schema={"type": "boolean"}, limits={"cpu_ms": 10_000}))
    assert [failure.code for failure in bench.audit(routine).fuzz.failures] == ["exception"]
