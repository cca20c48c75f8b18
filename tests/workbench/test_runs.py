"""Live runs through the Python API."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.builders import live, refused
from workbench import CapabilityError, Denied, Refusal


def test_bad_input_and_a_stale_hint_run_nothing(bench):
    seen = []
    bench.bind("a.b", seen.append)
    old = live(bench, "return 1")
    new = live(
        bench, "return host.call('a.b', input)", capabilities=["a.b"], input_schema={"type": ["null", "integer"]}
    )
    for value, code in ("x", "invalid_input"), (2**53 + 1, "invalid_input"), ("x" * (33 << 20), "too_large"):
        with refused(code):
            bench.run("probe", value)
    with refused("stale_hint", new[:12]):
        bench.run("probe", 1, expect=old)
    assert seen == bench.history("probe").runs == []
    assert bench.run("probe", 1, expect=new[:9]).version == new
    assert seen == [1]


def refuse(error):
    def capability(_):
        raise error

    return capability


@pytest.mark.parametrize(
    ("capability", "status", "code"),
    [
        (refuse(CapabilityError("gone", "no")), "failed", "gone"),
        (lambda _: {"id": 2**53 + 1}, "failed", "invalid_result"),
        (refuse(Denied("not for you")), "error", "denied"),
        (None, "error", "denied"),
    ],
)
def test_a_capability_error_can_be_caught_and_a_denial_cannot(bench, capability, status, code):
    live(bench, "try { await host.call('a.b') } catch (error) { host.fail(error.code, '') }", capabilities=["a.b"])
    if capability:
        bench.bind("a.b", capability)
    outcome = bench.run("probe", 1).outcome
    assert (outcome.status, outcome.code) == (status, code)


def test_nothing_in_a_round_happens_if_one_call_is_undeclared(bench):
    seen = []
    bench.bind("a.b", seen.append)
    bench.bind("a.c", seen.append)
    live(bench, "await Promise.all([host.call('a.b'), host.call('a.c')])", capabilities=["a.b"])
    assert (bench.run("probe", 1).outcome.code, seen) == ("denied", [])


def test_a_fault_in_a_bound_function_reaches_its_author_and_the_next_run_works(bench):
    live(bench, "return host.call('a.b', input)", capabilities=["a.b"])
    bench.bind("a.b", lambda number: 1 / number)
    with pytest.raises(ZeroDivisionError):
        bench.run("probe", 0)
    [cut_short] = bench.history("probe").runs
    assert cut_short.status == "interrupted"
    assert "may have made: a.b 0" in bench.trace(cut_short.run).trace.outcome.message
    assert bench.run("probe", 2).outcome.output == 0.5


def test_it_works_from_threads_and_under_an_event_loop(bench):
    live(bench, "return host.call('a.b', input)", capabilities=["a.b"])
    bench.bind("a.b", lambda number: number * 2)

    async def double(number):
        return bench.run("probe", number).outcome.output

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda number: asyncio.run(double(number)), range(200))) == list(range(0, 400, 2))


@pytest.mark.parametrize("capabilities", [[], ["a.b"]])
def test_each_input_gets_its_own_result_in_order(bench, capabilities):
    contract = {"input_schema": {"maximum": 1000}, "output_schema": {"minimum": 0}, "limits": {"cpu_ms": 100}}
    live(
        bench,
        "while (input === 7); return input === 8 ? host.call('a.c') : input",
        capabilities=capabilities,
        **contract,
    )
    inputs = [1001, 7, -1, 8, *range(10, 600), float("nan")]
    results = [
        result.code if isinstance(result, Refusal) else getattr(result.outcome, "output", None) or result.outcome.code
        for result in bench.run_each("probe", inputs)
    ]
    assert results == ["invalid_input", "timeout", "invalid_output", "denied", *range(10, 600), "invalid_input"]


def test_the_latest_hundred_runs_are_kept_and_errors_are_not_pushed_out(bench):
    live(bench, "return input.length.toFixed()")
    error = bench.run("probe", 1)
    latest = [result.run for result in bench.run_each("probe", ["x"] * 250)] + [bench.run("probe", "x").run]
    assert [run.run for run in bench.history("probe").runs] == [*reversed(latest[-100:]), error.run]
