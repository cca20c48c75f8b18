"""Specs, outcomes and the schedule."""

import asyncio
import dataclasses
import re
import resource
import signal
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gym import (
    CORE_EVENTS,
    ClusterLost,
    DefinitionError,
    InProcess,
    Ledger,
    Process,
    ProgramFinished,
    Restless,
    RunSpec,
)
from gym.kernel.run import START_MS
from tests.gym.kernel.programs import NO_TOWN, READY, Told, executed, tags

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    "wrong",
    [
        {"id": "run/v1"},
        {"id": "a.b/v0"},
        {"events": [CORE_EVENTS]},
        {"agents": {"A": print}},
        {"agents": {"A": InProcess(print, at="Nowhere")}},
    ],
)
def test_a_wrong_spec_fails_at_definition(wrong):
    with pytest.raises(DefinitionError):
        RunSpec(**{"id": "a.b/v1", "program": print} | wrong)


def test_a_spec_is_immutable():
    agents = {"A": InProcess(print)}
    spec = RunSpec("a.b/v1", print, agents=agents)
    agents.clear()
    assert list(spec.agents) == ["A"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        spec.id = "a.c/v1"


def test_a_failing_program_is_finished_and_its_message_stays_private():
    async def program(society):
        raise OSError("private")

    outcome = executed(program)
    assert (type(outcome), str(outcome.error)) == (ProgramFinished, "private")
    assert tags(outcome.receipt.ledger, "run.") == ["started", "program-failed"]
    assert outcome.receipt.completion
    assert "private" not in (outcome.receipt.folder / "records.jsonl").read_text()


def test_a_ledger_that_cannot_be_written_loses_the_cluster_with_an_incomplete_receipt():
    async def program(society):
        society.emit(Told(text="kept"))
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
        try:
            society.emit(Told(text="x" * (2 << 20)))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    outcome = executed(program, cluster=NO_TOWN)
    assert (type(outcome), outcome.cause.code, outcome.receipt.completion) == (ClusterLost, "ledger_failed", None)
    assert next(outcome.receipt.ledger.events(Told)).text == "kept"


def test_a_town_that_cannot_start_loses_the_cluster(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/no/such/folder")
    outcome = executed(print)
    assert (type(outcome), tags(outcome.receipt.ledger, "town.")) == (ClusterLost, ["router-start-failed"])
    assert outcome.receipt.completion


def test_an_agent_that_is_already_being_cancelled_is_left_to_finish():
    steps = []

    async def tidy(me):
        try:
            await me.receive()
        finally:
            await asyncio.sleep(0.01)
            steps.append("tidied")

    async def program(society):
        await society.advance("0s")
        society.agents["Tidy"].life.cancel()  # as asyncio.run does to every task, at a KeyboardInterrupt
        await asyncio.sleep(0)

    executed(program, agents={"Tidy": InProcess(tidy)}).result()
    assert steps == ["tidied"]


def test_an_agent_that_awaits_a_task_which_it_cancelled_has_failed():
    async def careless(me):
        task = asyncio.create_task(asyncio.sleep(60))
        task.cancel()
        await task

    async def program(society):
        await society.advance("0s")
        return society.agents["Careless"].error

    outcome = executed(program, agents={"Careless": InProcess(careless)})
    assert isinstance(outcome.result(), asyncio.CancelledError)
    assert tags(outcome.receipt.ledger, "agent.")[-1] == "runtime-failed"


def test_an_agent_that_is_killed_by_a_signal_without_a_name_is_recorded():
    async def program(society):
        await society.advance("0s")

    killed = Process([sys.executable, "-c", "import os, signal; os.kill(os.getpid(), signal.SIGRTMIN + 1)"])
    outcome = executed(program, agents={"Killed": killed})
    assert "process-signaled" in tags(outcome.receipt.ledger, "agent.")


STUBBORN = """
import sys, gym
async def program(society):
    print(flush=True)
    await society.advance("1s")
stubborn = gym.Process(["node", "--input-type=module", "-e", sys.argv[1] + "; setInterval(() => 0, 99)"])
gym.execute(gym.RunSpec("test.run/v1", program, agents={"Stubborn": stubborn}))
"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_is_recorded_sealed_and_stops_every_child(how):
    as_background_job = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\n" * (how == signal.SIGTERM)
    with subprocess.Popen(
        [sys.executable, "-c", as_background_job + STUBBORN, READY], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as host:
        host.stdout.readline()
        [child] = psutil.Process(host.pid).children()
        host.send_signal(how)
    ledger = Ledger(next(Path(".runs/gym").iterdir()), CORE_EVENTS)
    assert (tags(ledger, "run.")[-1], tags(ledger, "agent.")[-1]) == ("program-interrupted", "process-signaled")
    assert ledger.completion
    assert not child.is_running()


@settings(max_examples=30)
@given(st.lists(st.integers(0, 5)))
def test_work_runs_at_its_deadline_in_the_order_it_was_added(delays):
    ran = []

    async def program(society):
        async def note(event):
            ran.append((society.now_ms - START_MS, event.subject))

        society.on("note", note)
        for number, delay in enumerate(delays):
            society.schedule(timedelta(milliseconds=delay), "note", number)
        await society.advance("4ms")

    executed(program, cluster=NO_TOWN).result()
    assert ran == sorted((delay, number) for number, delay in enumerate(delays) if delay <= 4)


def test_an_event_is_offered_under_one_id_until_it_is_acknowledged():
    offers = []

    async def program(society):
        async def flaky(event):
            offers.append((event.id, (society.now_ms - START_MS) // 1000))
            if len(offers) < 5:
                raise OSError

        society.on("flaky", flaky)
        society.schedule("10s", "flaky", id="job")
        with pytest.raises(OSError):  # noqa: PT011
            await society.advance("1h")
        await society.advance("1h")
        with pytest.raises(ValueError, match="duration"):
            await society.advance(timedelta(seconds=-1))

    outcome = executed(program, cluster=NO_TOWN)
    outcome.result()
    assert offers == [("job", second) for second in (10, 11, 13, 17, 17)]
    assert tags(outcome.receipt.ledger, "run.handler-") == ["failed"] * 3


def test_work_that_holds_the_clock_still_is_stopped():
    async def program(society):
        async def again(_):
            society.schedule("0s", "again")

        society.on("again", again)
        await again(None)
        await society.advance("1s")

    assert isinstance(executed(program, cluster=NO_TOWN, max_steps=50).error, Restless)


def test_the_manuals_experiment_is_the_example_and_its_tags_are_the_real_ones():
    manual, folder = (ROOT / "docs/kernel.md").read_text(), ROOT / "examples/experiment"
    assert all(file.read_text() in manual for file in folder.glob("*.*"))
    named = set(re.findall(r"`((?:run|agent|link|endpoint)\.[a-z-]+)`", manual)) - {"endpoint.receive"}
    assert named == {tag.removesuffix("/v1") for tag in CORE_EVENTS if not tag.startswith("town.")}
