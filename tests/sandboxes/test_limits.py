"""Whatever a routine does, it loses only its own run."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from tests.builders import case, evaluated, live, refused, submitted, task
from workbench import Workbench

SMALL = {"cpu_ms": 150, "memory_mb": 16, "calls": 5, "output_kb": 1}
HARMS = {
    "loop": ("for (;;);", "timeout"),
    "loop after await": ("await 0; for (;;);", "timeout"),
    "microtasks after returning": ("(async () => { for (;;) await 0 })(); return 0", "timeout"),
    "loop in toJSON": ("return {toJSON() { for (;;); }}", "timeout"),
    "loop in a thrown value": ("throw {toJSON() { for (;;); }}", "timeout"),
    "backtracking": ("return /^(a+)+\\1$/.test('a'.repeat(60) + 'b')", "timeout"),
    "heap": ("const all = []; for (;;) all.push(new Array(1e5).fill(0.5))", "memory"),
    "typed arrays": ("const all = []; for (;;) all.push(new Uint8Array(8e6).fill(1))", "memory"),
    "one vast buffer": ("return new Uint8Array(2 ** 34).length", "memory"),
    "abort": ("return 'x'.repeat(3e8).split('').length", "memory"),
    "recursion": ("const f = (): number => f() + 1; return f()", "exception"),
    "output": ("return 'é'.repeat(600)", "output_limit"),
    "doubling output": ("let a: any = []; for (let i = 0; i < 60; i++) a = [a, a]; return a", "output_limit"),
    "long reason": ("host.notApplicable('x'.repeat(2000))", "output_limit"),
    "calls": ("for (;;) try { host.call('a.b') } catch {}", "call_limit"),
    "waiting on nothing": ("await new Promise(() => {})", "stalled"),
    "half a pair in an error": ("throw '😀'[0]", "exception"),
}


@pytest.mark.parametrize("harm", HARMS)
def test_the_guilty_case_is_named_and_the_others_get_their_results(bench, harm):
    body, code = HARMS[harm]
    source = f"export default async (n: number, host: Host) => {{ if (n !== 3) return n; {body} }}"
    limits = SMALL | ({"cpu_ms": 5000} if code == "memory" else {})
    results = evaluated(bench, source, *(case(n, n) for n in range(7)), limits=limits, capabilities=["a.b"])
    assert [result.passed for result in results] == [n != 3 for n in range(7)]
    assert results[3].outcome.code == code


@pytest.mark.parametrize("harm", ["loop after await", "typed arrays", "abort", "calls"])
def test_the_next_live_run_succeeds(bench, harm):
    body, code = HARMS[harm]
    limits = SMALL | ({"cpu_ms": 5000} if code == "memory" else {})
    live(bench, f"if (input === 1) return 1; {body}", limits=limits, capabilities=["a.b"])
    assert bench.run("probe", 2).outcome.code == code
    assert bench.run("probe", 1).outcome.output == 1


def test_limits_hold_at_module_level_and_the_log_survives(bench):
    [result] = evaluated(bench, "console.log('got here'); for (;;); export default () => null", limits=SMALL)
    assert (result.outcome.code, list(result.log)) == ("timeout", ["got here"])


def test_garbage_from_earlier_cases_is_not_held_against_a_later_one(bench):
    source = "export default () => new Uint8Array(12e6).fill(1).length + new Array(5e5).fill(0.5).length"
    results = evaluated(bench, source, *[case(output=12_500_000)] * 60, limits={"memory_mb": 32})
    assert all(result.passed for result in results)


def test_cpu_time_adds_up_over_rounds_and_waiting_is_free(bench):
    bench.bind("a.wait", time.sleep)
    body = """
        for (let i = 0; i < input.rounds; i++) {
          await host.call('a.wait', input.wait);
          for (let j = 0; j < input.work; j++) Math.random();
        }
        return 0"""
    live(bench, body, capabilities=["a.wait"], limits={"cpu_ms": 100})
    assert bench.run("probe", {"rounds": 1, "wait": 0.3, "work": 0}).outcome.status == "completed"
    assert bench.run("probe", {"rounds": 1000, "wait": 0, "work": 200_000}).outcome.code == "timeout"


def test_answers_that_the_routine_could_not_hold_are_not_gathered(bench):
    made = []
    bench.bind("a.big", lambda _: made.append(1) or "x" * 2**20)
    live(
        bench,
        "await Promise.all(Array.from({length: 900}, () => host.call('a.big')))",
        capabilities=["a.big"],
        limits={"memory_mb": 8},
    )
    assert bench.run("probe", 1).outcome.code == "memory"
    assert len(made) == 8


def test_a_nested_run_that_dies_leaves_the_outer_one_alone(bench):
    live(bench, "if (input === 'inner') for (;;); return host.call('a.nest')", capabilities=["a.nest"], limits=SMALL)
    bench.bind("a.nest", lambda _: bench.run("probe", "inner").outcome.code)
    assert bench.run("probe", "outer").outcome.output == "timeout"


@pytest.mark.skipif(sys.platform != "linux", reason="confinement is Linux's")
def test_a_worker_cannot_open_a_file_or_a_socket_or_start_a_program(bench):
    assert bench.doctor().protections == {"files": True, "sockets": True, "programs": True, "environment": True}


def test_the_same_probe_succeeds_outside_a_worker():
    from sandboxes.worker import probe

    assert not any(probe().values())


def busy_child(parent, ignoring=()):
    """A worker that has been computing for a while."""
    for _ in range(3000):
        for child in parent.children():
            with contextlib.suppress(psutil.NoSuchProcess):
                if child not in ignoring and child.cpu_times().user > 0.6:
                    return child
        time.sleep(0.01)
    raise AssertionError("no worker started")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGABRT])
def test_a_worker_killed_from_outside_gives_no_verdict_and_stores_nothing(how):
    others = psutil.Process().children()
    with Workbench.open() as bench:
        version = submitted(bench, "export default () => { for (;;); }", task(limits={"cpu_ms": 1500}))
        killer = threading.Thread(target=lambda: busy_child(psutil.Process(), others).send_signal(how))
        killer.start()
        with refused("worker_lost") as caught:
            bench.evaluate(version)
        killer.join()
        assert caught.value.exit_status == 3
        with refused("not_passing", "has not been evaluated"):
            bench.activate(version)
    assert set(psutil.Process().children()) <= set(others)


def test_an_idle_worker_that_was_killed_is_replaced():
    others = psutil.Process().children()
    with Workbench.open() as bench:
        live(bench, "return input")
        for worker in set(psutil.Process().children()) - set(others):
            worker.kill()
            os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)
        assert bench.run("probe", 1).outcome.output == 1


def test_killing_the_host_leaves_no_worker(bench):
    live(bench, "for (;;);", limits={"cpu_ms": 600_000})
    host = subprocess.Popen([Path(sys.executable).with_name("workbench"), "run", "probe", "--input", "1"])
    worker = busy_child(psutil.Process(host.pid))
    host.kill()
    host.wait()
    for _ in range(500):
        try:
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.01)
    worker.kill()
    pytest.fail("the worker outlived its host")


def test_ten_thousand_cases_and_a_ten_megabyte_input_are_within_the_limits(bench):
    cases = [case("x" * number, number) for number in range(100)] * 100 + [case("é" * 5_000_000, 5_000_000)]
    assert all(result.passed for result in evaluated(bench, "export default (text: string) => text.length", *cases))


def test_the_cost_of_a_live_round_is_not_held_against_the_routine(bench):
    bench.bind("a.b", lambda _: 0)
    body = "for (let i = 0; i < 3000; i++) await host.call('a.b'); return 0"
    live(bench, body, capabilities=["a.b"], limits={"cpu_ms": 100, "calls": 3000})
    assert bench.run("probe", 1).outcome.status == "completed"
