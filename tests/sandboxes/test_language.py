"""What a routine sees, and what may come out of it."""

import pytest
from hypothesis import given, settings

from tests.builders import activated, case, evaluated, live, task
from tests.strategies import json_values


def outcome(bench, expression, **more):
    return evaluated(bench, f"export default async (input: any, host: Host) => {expression}", case(**more))[0].outcome


@pytest.mark.parametrize(
    ("expression", "output"),
    [
        (
            "({a: undefined, b: -0, c: new Date(0), d: {toJSON: (key) => key}})",
            {"b": 0, "c": "1970-01-01T00:00:00.000Z", "d": "d"},
        ),
        ("Object.assign(new Date(0), {toJSON: () => Object.assign(new Uint8Array(), {slice: 1}).slice})", 1),
        ("new (class { x = 1; #y = 2 })()", {"x": 1}),
        ('JSON.parse(\'{"__proto__": {"a": 1}}\')', {"__proto__": {"a": 1}}),
        ("{ const shared = [1]; return [shared, shared] }", [[1], [1]]),
        ("[new Date(2026, 0, 1).toISOString(), (1e3).toLocaleString()]", ["2026-01-01T00:00:00.000Z", "1,000"]),
        ("Temporal.PlainDate.from('2026-01-31').add({months: 1})", "2026-02-28"),
        ("{ class E extends TypeError { constructor() { super('m'); this.name = 'E' } } return `${new E()}` }", "E: m"),
        (
            "{ const seen: any = {}; seen.toString = 1; seen.constructor = 2; return seen }",
            {"toString": 1, "constructor": 2},
        ),
        (
            "{ class Day extends Date {} return [new Day(0) instanceof Day, new Date(0).constructor === Date] }",
            [True, True],
        ),
        ("{ (globalThis as any).mine = 1; return (globalThis as any).mine }", 1),
        (
            "[typeof setTimeout, typeof fetch, typeof process, typeof WebAssembly, typeof Atomics.waitAsync]",
            ["undefined"] * 5,
        ),
        ("[...new URL('/a b?x=1&x=é', 'https://a.test').searchParams]", [["x", "1"], ["x", "é"]]),
        ("new TextDecoder().decode(new TextEncoder().encode('é😀'))", "é😀"),
        ("{ try { atob('*') } catch (error) { return [error.name, btoa('hi')] } }", ["InvalidCharacterError", "aGk="]),
        (
            "{ const c = structuredClone(new Map([[1, new Set([2])]])); return [c instanceof Map, ...c.get(1)] }",
            [True, 2],
        ),
    ],
)
def test_ordinary_code_gives_the_ordinary_result(bench, expression, output):
    assert outcome(bench, expression).output == output


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("({a: [1, NaN]})", "output.a[1] is NaN"),
        ("({'a b': 1 / 0})", 'output["a b"] is Infinity'),
        ("[1n]", "output[0] is a BigInt"),
        ("[1, , 3]", "output[1] is undefined"),
        ("({a: new Map()})", "Map"),
        ("({a: Promise.resolve(1)})", "Promise"),
        ("({a: new Uint8Array(1)})", "Uint8Array"),
        ("({a: new Error('x')})", "Error"),
        ("({a: new Date('never')})", "invalid Date"),
        ("({a() {}})", "output.a is a function"),
        ("{ const a: any = {}; a.b = [a]; return a }", "output.b[0] is a cycle"),
        ("({['😀'[0]]: 1})", "surrogate"),
        ("{ let a: any = []; for (let i = 0; i < 300; i++) a = [a]; return a }", "output[0]"),
        ("{}", "output is undefined"),
        ("host.needsAgent('why', {a: NaN})", "context.a is NaN"),
    ],
)
def test_what_json_would_change_is_refused_with_its_path(bench, expression, words):
    result = outcome(bench, expression)
    assert result.code == "invalid_output"
    assert words in result.message


@pytest.mark.parametrize(
    "expression", ["eval('1')", "Function('return 1')()", "(async () => {}).constructor('')", "import(input)"]
)
def test_text_never_becomes_code(bench, expression):
    assert outcome(bench, expression, input="x").code == "exception"


CLOCKS = [
    "Date.now()",
    "+new Date()",
    "Date.parse(Date())",
    "+new (new Date(0).constructor)()",
    "Temporal.Now.instant().epochMilliseconds",
    "Temporal.Now.zonedDateTimeISO().epochMilliseconds",
    "Date.parse(`${Temporal.Now.plainDateTimeISO()}`)",
    "Date.parse(new Intl.DateTimeFormat().format())",
    "Date.parse(new Intl.DateTimeFormat().formatToParts().map((part) => part.value).join(''))",
]


@pytest.mark.parametrize("clock", CLOCKS)
def test_every_clock_reads_the_case_instant_or_ends_the_run(bench, clock):
    source = f"export default () => {{ try {{ return {clock} }} catch {{ return 0 }} }}"
    with_now, without = evaluated(
        bench, source, case(output=86_400_000, now="1970-01-02T01:00:00+01:00"), case(output=0)
    )
    assert with_now.passed
    assert without.outcome.code == "clock_not_set"


def test_random_numbers_follow_the_seed(bench):
    source = "export default () => Array.from({length: 500}, Math.random)"
    first, again, other = (
        result.outcome.output for result in evaluated(bench, source, case(), case(), case(seed=2**40))
    )
    assert first == again != other
    assert 0 <= min(first) < 0.05 < 0.95 < max(first) < 1


def test_each_live_run_gets_a_new_seed(bench):
    live(bench, "return Math.random()")
    assert bench.run("probe", 1).outcome != bench.run("probe", 1).outcome


@pytest.mark.parametrize("afterwards", ["return 1", "throw new Error()", "host.fail('second', '')", "for (;;);"])
def test_catching_does_not_undo_an_ending(bench, afterwards):
    result = outcome(bench, f"{{ try {{ host.fail('first', 'why') }} catch {{}} {afterwards} }}")
    assert (result.status, result.code) == ("failed", "first")


def test_keys_arrive_with_indexes_first_then_in_canonical_order(bench):
    live(bench, "return Object.keys(input)")
    keys = ["2", "10", "B", "a", "😀", "\ufb33"]
    assert bench.run("probe", dict.fromkeys(reversed(keys), 0)).outcome.output == keys


def test_any_json_value_survives_a_run(bench):
    activated(bench, "export default (input: unknown) => input", task())

    @settings(max_examples=200)
    @given(json_values)
    def check(value):
        assert as_floats(bench.run("probe", value).outcome.output) == as_floats(value)

    check()


def as_floats(value):
    """JavaScript prints a large double as its shortest digits, which Python reads as another integer."""
    if isinstance(value, dict):
        return {key: as_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_floats(item) for item in value]
    return ("number", float(value)) if type(value) in (int, float) else value


def test_the_log_is_kept_and_bounded(bench):
    live(
        bench,
        "console.log('%s:', 'a', {b: 1n}, new Set([1]), undefined); while (input < 1e5) console.warn(input++)",
    )
    log = bench.run("probe", 1).log
    assert log[:2] == ("a: {b: 1} [1] undefined", "1")
    assert log[-1] == "(the log is cut here)"
    assert sum(map(len, log)) < 66_000


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("/(a)/.test('a') && `${RegExp.$1}`", "RegExp.$1 is not available"),
        ("/a/.test('a') && `${RegExp.lastMatch}`", "RegExp.lastMatch is not available"),
        ("`${import.meta.url}`", "import.meta.url is not available"),
        ("{ const { dirname } = import.meta; return `${dirname}` }", "import.meta.dirname is not available"),
        ("(1.5).toLocaleString('is-IS')", '"is-IS"'),
        ("[1n].toLocaleString(['is'])", '"is"'),
        ("new Date(0).toLocaleDateString('az')", '"az"'),
        ("Temporal.PlainDate.from('2026-01-01').toLocaleString('cy')", '"cy"'),
        ("Intl.NumberFormat(new Intl.Locale('is')).format(1.5)", '"is"'),
        ("new (new Intl.Collator().constructor)('is').compare('ö', 'z')", '"is"'),
        ("'ö'.localeCompare('z', 'is')", '"is"'),
        ("new TextDecoder().decode([97])", "takes bytes"),
    ],
)
def test_what_would_differ_from_node_throws_at_its_line(bench, expression, words):
    result = outcome(bench, expression)
    assert result.code == "exception"
    assert words in result.message
    assert result.place.startswith("routine.ts:1:")


@pytest.mark.parametrize(
    ("expression", "output"),
    [
        ("[typeof process.env.NODE_ENV, typeof import.meta.env]", ["undefined", "undefined"]),
        (
            "['de', 'default', 'und', ['is', 'fr'], []].map((l) => (1.5).toLocaleString(l))",
            ["1,5", "1.5", "1.5", "1,5", "1.5"],
        ),
        (
            "['a'.localeCompare('B'), 'ä'.localeCompare('z', 'sv'), '9'.localeCompare('10', [], {numeric: true})]",
            [-1, 1, -1],
        ),
        (
            "{ class F extends Intl.NumberFormat {} const f = new F('de'); return [f instanceof F, f.format(1.5)] }",
            [True, "1,5"],
        ),
        ("[URL.name, `${new TextDecoder()}`]", ["URL", "[object TextDecoder]"]),
    ],
)
def test_ordinary_code_gives_the_result_that_node_gives(bench, expression, output):
    assert outcome(bench, expression).output == output
