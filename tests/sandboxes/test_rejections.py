"""A rejection that nothing handles ends the run as an exception."""

import pytest

from tests.builders import call, case, evaluated, folder, live, task
from workbench.errors import CapabilityError

HELPERS = """const fails = async () => { throw new Error('lost') };
const good = () => host.call('a.b', 'good'), bad = () => host.call('a.b', 'bad');"""


def outcomes(bench, body):
    """How `body`, which is on line 3, ends in a live run and in a case that has the same calls."""
    calls = []

    def answer(value):
        calls.append(call("a.b", value, 1, error="broken" if value == "bad" else None))
        if value == "bad":
            raise CapabilityError("broken", "no")
        return 1

    bench.bind("a.b", answer)
    live(bench, f"{HELPERS}\n{body}; return 'done'", capabilities=["a.b"])
    ran = bench.run("probe", 1).outcome
    source = f"export default async (input: any, host: Host) => {{ {HELPERS}\n{body}; return 'done' }}"
    [result] = evaluated(bench, source, case(calls=calls), capabilities=["a.b"])
    return ran, result.outcome


@pytest.mark.parametrize(
    ("body", "words", "line"),
    [
        ("['1', '{'].forEach(async (row) => JSON.parse(row))", "SyntaxError", 3),
        ("fails()", "Error: lost", 1),
        ("fails(); await good(); await good()", "Error: lost", 1),
        ("fails().then(() => 1).finally(() => 2)", "Error: lost", 1),
        ("fails().catch(() => { throw new Error('again') })", "Error: again", 3),
        ("Promise.reject('only text')", "only text", 3),
        ("Promise.reject()", "undefined", 3),
        ("(async () => { await 0; throw 7 })()", "7", 3),
        ("(async function* () { throw new Error('lost') })().next()", "Error: lost", 3),
        ("Array.fromAsync([fails()])", "Error: lost", 1),
        ("Promise.all([good(), bad()]); await good()", "a.b failed", 2),
        ("bad(); await good()", "a.b failed, and nothing awaited it: no", 2),
        ("bad().then(() => 1); await good()", "a.b failed", 2),
        ("[1].forEach(async () => { await bad() }); await good()", "a.b failed", 2),
        ("await new Promise(async () => { throw new Error('lost') })", "Error: lost", 3),
        ("fails(); good()", "Error: lost", 1),
        ("fails(); host.notApplicable('no rows')", "Error: lost", 1),
        ("fails(); await good(); host.needsAgent('why')", "Error: lost", 1),
        ("bad(); await good(); await good(); host.fail('code', 'why')", "a.b failed", 2),
        ("const deeper = async () => { deeper() }; deeper()", "Maximum call stack", 3),
    ],
)
def test_a_rejection_that_nothing_handles_is_an_exception_at_its_line(bench, body, words, line):
    for outcome in outcomes(bench, body):
        assert (outcome.status, outcome.code) == ("error", "exception")
        assert words in outcome.message
        assert outcome.place.startswith(f"routine.ts:{line}:")


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("try { await fails() } catch {}", "completed"),
        ("fails().catch(() => 1)", "completed"),
        ("const job = fails(); await good(); await job.catch(() => 1)", "completed"),
        ("const job = bad(); await good(); await good(); await job.catch(() => 1)", "completed"),
        ("await Promise.all([bad(), bad(), fails()]).catch(() => good())", "completed"),
        ("await Promise.allSettled([bad(), fails()])", "completed"),
        ("await Promise.race([good(), bad()])", "completed"),
        ("await Promise.any([bad(), good()])", "completed"),
        ("const deeper = async () => { await deeper() }; await deeper().catch(() => 1)", "completed"),
        ("[1, 2].forEach(async () => host.notApplicable('why'))", "not_applicable"),
        ("await Promise.all([fails(), (async () => host.fail('code', 'why'))()])", "failed"),
        (
            "const a = bad(), b = bad(); try { await a; await b } catch { host.notApplicable('why') }",
            "not_applicable",
        ),
    ],
)
def test_a_rejection_that_is_handled_or_comes_with_an_ending_changes_nothing(bench, body, status):
    assert [outcome.status for outcome in outcomes(bench, body)] == [status, status]


def test_a_rejection_in_a_package_is_placed_at_the_call_of_the_package(bench):
    files = {"node_modules/saver/index.js": "exports.save = () => { (async () => { throw new Error('lost') })() }"}
    path = folder("import { save } from 'saver';\nexport default () => { save(); return null }", **files)
    [result] = bench.evaluate(bench.submit(bench.prepare(task()).task, path / "routine.ts").version).cases
    assert (result.outcome.code, result.outcome.place) == ("exception", "routine.ts:2:24")


def test_a_rejection_does_not_reach_the_next_run(bench):
    reason = "{ toJSON() { Promise.resolve().then(() => { console.log('late'); throw 1 }); return 'lost' } }"
    live(bench, f"if (input) Promise.reject({reason}); await 0; return input")
    inputs = [0, 1, 0, 1, 1, 0]
    for results in list(bench.run_each("probe", inputs)), [bench.run("probe", value) for value in inputs]:
        assert [result.outcome.status for result in results] == ["error" if value else "completed" for value in inputs]
        assert not any(result.log for result in results)


def test_a_replay_finds_the_same_rejection(bench):
    live(bench, "Promise.reject(new Error('lost')); return 1")
    ran = bench.run("probe", 1)
    assert ran.outcome.code == "exception"
    assert bench.replay(ran.run).same
