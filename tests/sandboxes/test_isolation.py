"""No state passes between runs, and every path gives the same run."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandboxes.batch import Batch, job
from sandboxes.live import LiveRun
from sandboxes.program import Limits, Program
from tests.builders import call, case, evaluated, live, task
from workbench.base.json_values import encode

# Each pair leaves a mark, and looks for it.
CHANNELS = {
    "module": ("state.mark = 1", "state.mark"),
    "global": ("globalThis.mark = 1", "globalThis.mark"),
    "real global": ("Object.getPrototypeOf(globalThis).mark = 1", "globalThis.mark"),
    "timer class": ("__TimerManager = {mark: 1}", "__TimerManager?.mark"),
    "last match": ("/(mark)/.test('mark')", "(() => { try { return RegExp.$1 } catch {} })()"),
    "import.meta": ("import.meta.mark = 1", "import.meta.mark"),
    "regexp property": ("RegExp.prototype.mark = 1", "/a/.mark"),
    "regexp method": ("RegExp.prototype.test = () => true", "/a/.test('b')"),
    "regexp parent": ("Object.setPrototypeOf(RegExp.prototype, {mark: 1})", "/a/.mark"),
    "regexp frozen": ("Object.preventExtensions(RegExp.prototype)", "!Object.isExtensible(RegExp.prototype)"),
    "array constructor": ("Array.prototype.constructor = {mark: 1}", "[].constructor.mark"),
    "array iterator": ("Array.prototype[Symbol.iterator] = function* () { yield 1 }", "[...[]].length"),
    "array species": ("Array.prototype.constructor = {[Symbol.species]: Map}", "[].constructor !== Array"),
    "array length": ("Array.prototype.length = 3", "Array.prototype.length"),
    "array element": ("Array.prototype[0] = 1", "[][0]"),
    "object method": ("Object.prototype.toString = () => 'mark'", "`${{}}` === 'mark'"),
    "stack limit": ("Error.stackTraceLimit = 1", "Error.stackTraceLimit === 1"),
    "host": ("host.call.mark = 1", "host.call.mark"),
}


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_mark_does_not_reach_the_next_run(bench, channel):
    leave, find = CHANNELS[channel]
    body = f"const found = !!({find}); try {{ {leave} }} catch {{}} return found"
    source = f"const state = {{}}; export default (_, host) => {{ {body} }}"
    version = bench.submit(bench.prepare(task(case(output=False), case(output=False))).task, source=source).version
    assert bench.evaluate(version).passed
    bench.activate(version)
    assert [bench.run("probe").outcome.output for _ in range(2)] == [False, False]


def test_whatever_two_runs_could_share_is_frozen(bench):
    [result] = evaluated(
        bench, Path(__file__).with_name("shared_objects.js").read_text(), case(calls=[call("a.b", {})] * 3)
    )
    assert result.outcome.output["shared"] > 900
    assert result.outcome.output["changeable"] == ["Array.prototype", "RegExp.prototype"]


def test_a_call_copies_its_input_and_a_result_is_the_routines_own(bench):
    seen, result = [], {"list": [1]}
    bench.bind("a.b", lambda value: seen.append(value) or result)
    body = """
        const sent = {n: 1}, first = host.call('a.b', sent);
        sent.n = 2;
        (await first).list.push(2);
        return host.call('a.b', sent)"""
    live(bench, body, capabilities=["a.b"])
    assert bench.run("probe", 1).outcome.output == result == {"list": [1]}
    assert seen == [{"n": 1}, {"n": 2}]


def programs():
    """Async expressions that make calls, race, fail, and note the order in which things happen."""
    leaves = st.one_of(
        st.integers(0, 9).map(lambda n: f"host.call('a.b', {{n: {n}, at: order.length}})"),
        st.integers(0, 9).map(lambda n: f"host.call('a.b', {n})"),
        st.integers(0, 12).map(lambda n: f"ticks({n})"),
        st.sampled_from(["Math.random()", "Date.now()", "++counter", "new Error().stack", "console.log(counter)"]),
    )

    def combine(inner):
        several = st.lists(inner, min_size=2, max_size=4)
        return st.one_of(
            st.tuples(st.sampled_from(["all", "race", "any", "allSettled"]), several).map(
                lambda pair: f"Promise.{pair[0]}([{', '.join(pair[1])}])"
            ),
            several.map(lambda parts: f"(async () => {{ {' '.join(f'note(await {part});' for part in parts)} }})()"),
            inner.map(lambda part: f"Promise.resolve({part}).then(note, (error) => note([error.code, error.stack]))"),
            inner.map(
                lambda part: f"Promise.resolve({part}).then(() => order.length % 5 || host.fail('x', `${{order}}`))"
            ),
        )

    return st.recursive(leaves, combine, max_leaves=14).map(
        lambda expression: (
            f"""
            let counter = 0;
            const order = [], note = (value) => order.push(JSON.stringify(value) ?? null);
            const ticks = async (n) => {{ while (n--) await 0; }};
            return async (_, host) => {{ note(await {expression}); return order; }};"""
        )
    )


def run_live(pool, program):
    run, calls = LiveRun(pool, program), []
    report = run.start(b"null", 5, 7)
    while report.outcome is None:
        answers = [
            {"error": {"code": "bad", "message": "no"}} if number % 4 == 3 else {"result": number}
            for number in range(len(calls), len(calls) + len(report.calls))
        ]
        calls += [
            {"name": made.name, "input": made.input} | answer
            for made, answer in zip(report.calls, answers, strict=True)
        ]
        report = run.resume([encode(answer) for answer in answers])
    return calls, report


KEYS = count()


@settings(max_examples=200)
@given(programs())
def test_a_batch_a_live_run_and_a_new_isolate_agree(pool, javascript):
    program = Program(f"agree {next(KEYS)}", javascript, Limits())
    calls, fresh = run_live(pool, replace(program, key=f"fresh {next(KEYS)}"))
    # A table that is used in order, and to its end, proves the same calls in the same order.
    batch = list(Batch(pool, program, [job(b"null", 5, 7, map(encode, calls)) for _ in range(3)]))
    calls_again, reused = run_live(pool, program)
    assert calls_again == calls
    for report in [*batch, reused]:
        assert (report.outcome, report.answered, report.log) == (fresh.outcome, len(calls), fresh.log)
