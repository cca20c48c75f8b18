"""Auditing a routine's cases."""

import json
from pathlib import Path
from random import Random

import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import call, case, folder, refused, submitted, task
from tests.strategies import json_values
from workbench.acceptance.audit.inputs import Inputs, smaller
from workbench.routines import activation, records
from workbench.routines.routine import load_routine
from workbench.routines.version import Evaluation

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
    literals = [one.literal for one in audit.copied_literals if one.use != "table"]
    assert literals == ['"apple"', '"elppa"', '"melon"', '"nolem"']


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
    assert sum(fits(inputs.generated()) for _ in range(200)) > 60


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


def changes_missed(bench, source, *cases, **contract):
    mutants = bench.audit(folder(source, task(*cases, **contract)), inputs=0).mutants
    return [one.change for one in mutants.survivors]


def test_a_routine_with_long_loops_has_the_survivors_of_one_with_short_loops(bench):
    source = """export default (n) => { let last = 0; for (const at of Array(n).keys()) last = at;
        if (n === -1) return "refund"; return last }"""
    short, long = (changes_missed(bench, source, case(n, n - 1), limits={"cpu_ms": 200}) for n in (9, 1_500_000))
    assert long == short
    assert '`"refund"` → `""`' in long


@pytest.mark.parametrize(
    "body",
    [
        "const __burn = n; for (const one of [n]) n = __burn;",
        "const sum = () => { for (const one of []); }; if (`${sum}`.includes('burn')) n = null;",
    ],
)
def test_counting_turns_kills_no_mutant_of_a_routine_that_it_would_break(bench, body):
    source = f"export default (n) => {{ {body} return n === 7 ? 'seven' : n }}"
    assert '`"seven"` → `""`' in changes_missed(bench, source, case(3, 3))
    with refused("weak_cases"):
        bench.push(folder(source, task(case(3, 3), min_mutation_score=1)))


def test_a_mutant_that_only_takes_more_turns_survives(bench):
    source = """export default (n) => { let found = false;
        for (let i = 0; i < 50_000; i++) { if (i === n) { found = true; break; } } return found }"""
    assert "`break;` is dropped" in changes_missed(bench, source, case(3, True))


def test_an_endless_mutant_dies_even_if_the_routine_catches_errors(bench):
    source = "export default (n) => { try { while (n > 0) n--; } catch {} return null }"
    assert "`--` → `++`" not in changes_missed(bench, source, case(3, None))


def test_a_mutant_that_is_not_javascript_is_not_counted(bench):
    source = "class List extends Array { all() { return super.slice() } }\nexport default (n) => n ?? List"
    mutants = bench.audit(folder(source, task(case(3, 3))), inputs=0).mutants
    assert (mutants.total, mutants.killed) == (1, 0)


def test_a_mutant_that_throws_a_syntax_error_as_it_runs_is_killed(bench):
    mutants = bench.audit(folder("export default () => JSON.parse('7')", task(case(None, 7))), inputs=0).mutants
    assert (mutants.total, mutants.killed) == (1, 1)


def test_a_changed_bigint_is_still_a_bigint(bench):
    assert "`10n` → `(10n + 1n)`" in changes_missed(bench, "export default (n) => BigInt(n) > 10n", case(3, False))


@pytest.fixture
def bundle(monkeypatch):
    """Makes `probe` the one bundled routine."""

    def install(*cases, **contract):
        bundled = folder(DISCOUNT, task(*cases, **contract), at="bundled/probe").resolve()
        monkeypatch.setattr("workbench.operations.pins.bundled_routines", lambda: {"probe": bundled})

    return install


def test_a_bundled_routine_needs_its_score_on_first_use_after_an_upgrade_and_when_restored(bench, bundle):
    bundle(case(50, 50), min_mutation_score=0.9)
    with refused("weak_cases"):
        bench.pin("probe")
    bundle(case(50, 50), case(100, 90), min_mutation_score=0.9)
    strong = bench.pin("probe").routines["probe"].version.id
    bundle(case(50, 50), min_mutation_score=0.9)
    with refused("weak_cases"):
        bench.pin("probe")
    with refused("weak_cases"):
        bench.restore("probe", strong)
    assert bench.show("probe").version == strong


def test_restoring_the_version_that_is_active_lets_an_upgrade_replace_it_and_its_cases(bench, bundle):
    bundle(case(50, 50))
    own = bench.push("bundled/probe").version
    assert bench.restore("probe", own).version == own
    bundle(case(60, 60))
    assert bench.pin("probe").routines["probe"].version.id != own


ROWS = [("Zoë", 1, True), ('it\'s "Bo"\n', 1000, False), ("Cy", 2, True)]


def each(form):
    """`form` for every row, with its fields as JavaScript. `key` is the input as JSON text."""

    def fields(name, age, answer):
        key = json.dumps({"age": age, "name": name}, separators=(",", ":"), ensure_ascii=False)
        values = {"name": name, "age": age, "answer": answer, "key": key, "joined": f"{name}|{age}"}
        return {field: json.dumps(value) for field, value in values.items()}

    return " ".join(form.format(**fields(*row)) for row in ROWS)


TABLES = {
    "object": f"return ({{ {each('{key}: {answer},')} }})[key]",
    "map": f"return new Map([{each('[{key}, {answer}],')}]).get(key)",
    "filled map": f"const known = new Map(); {each('known.set({key}, {answer});')} return known.get(key)",
    "joined keys": f"return ({{ {each('{joined}: {answer},')} }})[`${{name}}|${{age}}`]",
    "nested": f"return ({{ {each('{name}: {{ {age}: {answer} }},')} }})[name]?.[age]",
    "switch": f"switch (key) {{ {each('case {key}: return {answer};')} }} return null",
    "conditions": f"{each('if (name === {name} && age === {age}) return {answer};')} return null",
    "pairs": f"return [{each('[{{ age: {age}, name: {name} }}, {answer}],')}].find(([i]) => i.name === name)?.[1]",
    "parallel arrays": f"const K = [{each('{key},')}], V = [{each('{answer},')}]; return V[K.indexOf(key)]",
    "columns": f"const T = [[{each('{key},')}], [{each('{answer},')}]]; return T[1][T[0].indexOf(key)]",
    "JSON text": f"return JSON.parse({json.dumps('{' + each('{key}: {answer},')[:-1] + '}')})[key]",
}


def audit_of_rows(bench, body, inputs):
    source = f"export default (input) => {{ const {{ name, age }} = input, key = JSON.stringify(input); {body} }}"
    cases = [case({"name": name, "age": age}, answer) for name, age, answer in ROWS]
    return bench.audit(folder(source, task(*cases, input_schema={"type": "object"})), inputs=inputs)


@pytest.mark.parametrize("table", TABLES)
def test_a_table_of_the_cases_is_seen_however_it_is_written(bench, table):
    audit = audit_of_rows(bench, TABLES[table], inputs=0)
    assert audit.looks_hard_coded
    assert [one.case for one in audit.copied_literals if one.use == "table"] == ["case 1", "case 2", "case 3"]


def test_a_list_of_the_inputs_without_their_outputs_is_seen(bench):
    body = f"return [{each('{key},')}].indexOf(key) % 2 === 0"
    assert audit_of_rows(bench, body, inputs=100).looks_hard_coded


@pytest.mark.parametrize(
    ("source", "cases"),
    [
        ("function f(n) { if (n === 0) return 0; if (n === 1) return 1; return f(n - 1) + f(n - 2) }", {0: 0, 1: 1}),
        (
            """(n) => [[10, 'X'], [9, 'IX'], [5, 'V'], [4, 'IV'], [1, 'I']].map(([worth, sign]) => {
                const times = Math.floor(n / worth); n %= worth; return sign.repeat(times) }).join('')""",
            {4: "IV", 9: "IX", 14: "XIV", 28: "XXVIII"},
        ),
        (
            "(n) => { const from = [100, 50, 10], off = [20, 10, 5]; return n - off[from.findIndex((x) => n >= x)] }",
            {100: 80, 50: 40, 10: 5, 70: 60},
        ),
    ],
)
def test_base_cases_and_the_table_of_an_algorithm_are_not_suspect(bench, source, cases):
    routine = folder(f"export default {source}", task(*(case(*pair) for pair in cases.items())))
    assert not bench.audit(routine, inputs=0).looks_hard_coded


@pytest.fixture
def overrated(bench):
    """A version with weak cases, to which release 0.1.0 gave a full score."""
    version = submitted(bench, DISCOUNT, task(case(50, 50), min_mutation_score=0.9))
    engine = "mini-racer 0.14.1, prelude a7c3f9365319"
    with bench.store.write() as connection:
        records.keep_evaluation(connection, Evaluation(1, version, engine, True, "2026-01-01T00:00:00Z", 1.0, cases=[]))
    return version


def test_a_score_that_the_first_release_stored_is_measured_again(bench, overrated):
    with refused("not_passing", "not been evaluated"):
        bench.activate(overrated)
    assert bench.evaluate(overrated).mutation_score < 0.9
    with refused("weak_cases"):
        bench.activate(overrated)


def test_a_version_that_went_live_on_a_wrong_score_does_not_run(bench, overrated):
    state = activation.State(bench.project.id, "probe")
    with bench.store.write() as connection:
        activation.swap_in(connection, state, load_routine(connection, overrated), "person")
    with refused("weak_cases", "workbench audit"):
        bench.run("probe", 1)
