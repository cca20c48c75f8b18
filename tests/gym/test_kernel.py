import asyncio
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.protocol.events import Event, Operational, Story
from gym.kernel.catalog import Catalog
from gym.kernel.events import ProgramFailed, ProgramInterrupted
from gym.kernel.ledger import Ledger
from gym.kernel.run import START_MS, RunSpec, execute
from tests.building import refused


class Told(Story):
    tag = "test.told/v1"
    text: str


class Noise(Operational):
    tag = "test.noise/v1"


EVENTS = Catalog([Told, Noise])


def executed(program, folder=None):
    spec, folder = RunSpec("test.run/v1", EVENTS, program), Path(folder or mkdtemp(dir="."))
    asyncio.run(execute(spec, 0, folder))
    return Ledger(folder, spec.catalog)


def emitting(*events):
    async def program(run):
        for event in events:
            run.emit(event)

    return executed(program)


def told(ledger):
    return [record.event.text for record in ledger if isinstance(record.event, Told)]


def reopened(folder):
    return Ledger(folder, RunSpec("test.run/v1", EVENTS, None).catalog)


@settings(max_examples=20)
@given(st.lists(st.text()))
def test_any_text_comes_back_from_a_ledger(texts):
    assert told(emitting(*(Told(text=text) for text in texts))) == texts


def test_the_digest_covers_the_story_alone():
    a, b = Told(text="a"), Told(text="b")
    plain, noisy, reversed_ = (emitting(*events).completion for events in [(a, b), (Noise(), a, Noise(), b), (b, a)])
    assert plain.digest == noisy.digest != reversed_.digest
    assert plain.records_digest != noisy.records_digest


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("records.jsonl", lambda lines: [line.replace(b'"a"', b'"c"') for line in lines]),
        ("records.jsonl", lambda lines: [line.replace(b'"text"', b'"other"') for line in lines]),
        ("records.jsonl", lambda lines: lines[:-1]),
        ("records.jsonl", lambda lines: lines[::-1]),
        ("records.jsonl", lambda lines: [*lines, b"\xff\n"]),
        ("manifest.json", lambda lines: [lines[0].replace(b'"seed":0', b'"seed":1')]),
    ],
)
def test_damage_is_detected(file, damage):
    folder = emitting(Told(text="a"), Told(text="b")).folder
    (folder / file).write_bytes(b"".join(damage((folder / file).read_bytes().splitlines(keepends=True))))
    with refused("corrupt"):
        told(reopened(folder))


def test_a_crashed_runs_prefix_can_be_read():
    folder = emitting(Told(text="a"), Told(text="cut short")).folder
    (folder / "completion.json").unlink()
    (folder / "records.jsonl").write_bytes((folder / "records.jsonl").read_bytes().partition(b"short")[0])
    assert (reopened(folder).completion, told(reopened(folder))) == (None, ["a"])


def test_a_reader_refuses_a_tag_that_it_does_not_know():
    with refused("unknown_format", "run.started/v1"):
        told(Ledger(emitting().folder, EVENTS))


@pytest.mark.parametrize(
    ("error", "ending"), [(OSError, ProgramFailed(cause="OSError")), (asyncio.CancelledError, ProgramInterrupted())]
)
def test_the_ledger_is_sealed_however_the_program_ends(error, ending):
    async def program(run):
        raise error("private")

    with pytest.raises(error):
        executed(program, ".")
    assert reopened(Path()).completion.records == 2
    assert list(reopened(Path()))[-1].event == ending


def test_a_catalog_is_closed_and_checked():
    class Twin(Story):
        tag = Told.tag

    class Unversioned(Story):
        tag = "test.unversioned"

    class Unmarked(Event):
        tag = "test.unmarked/v1"

    for kind, problem in (Twin, "share the tag"), (Unversioned, "namespace.name/v1"), (Unmarked, "Story or"):
        with pytest.raises(ValueError, match=problem):
            Catalog([Told, kind])
    with pytest.raises(ValueError, match="not in this run's catalog"):
        emitting(Twin())


@settings(max_examples=20)
@given(st.lists(st.integers(0, 5)))
def test_work_runs_at_its_deadline_in_the_order_it_was_added(delays):
    ran = []

    async def program(run):
        async def note(number):
            ran.append((run.clock() - START_MS, number))

        for number, delay in enumerate(delays):
            run.schedule.add(START_MS + delay, partial(note, number))
        await run.advance(4)

    executed(program)
    assert ran == sorted((delay, number) for number, delay in enumerate(delays) if delay <= 4)
