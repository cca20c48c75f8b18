import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.protocol.events import Event
from gym import CORE_EVENTS, Catalog, DefinitionError, Ledger, Story
from gym.kernel.events import RunStarted
from tests.builders import refused
from tests.gym.kernel.programs import EVENTS, NO_TOWN, Noise, Told, executed


def emitting(*events):
    async def program(society):
        for event in events:
            society.emit(event)

    return executed(program, cluster=NO_TOWN).receipt


def told(ledger):
    return [event.text for event in ledger.events(Told)]


@settings(max_examples=20)
@given(st.lists(st.text()))
def test_any_text_comes_back_from_a_ledger(texts):
    assert told(emitting(*(Told(text=text) for text in texts)).ledger) == texts


def test_the_digest_covers_the_story_alone():
    a, b = Told(text="a"), Told(text="b")
    plain, noisy, reversed_ = (emitting(*events).completion for events in [(a, b), (Noise(), a, Noise(), b), (b, a)])
    assert plain.digest == noisy.digest != reversed_.digest


def test_a_program_emits_only_its_own_events_and_can_read_them_at_once():
    async def program(society):
        cause = society.emit(Told(text="a"), correlation_id="trial 1")
        society.emit(Told(text="b"), causation_id=str(cause.number))
        assert (told(society.ledger), society.ledger.completion) == (["a", "b"], None)
        with pytest.raises(ValueError, match="own event"):
            society.emit(RunStarted(spec="forged"))

    outcome = executed(program, cluster=NO_TOWN)
    outcome.result()
    first, second = list(outcome.receipt.ledger)[1:3]
    assert (first.correlation_id, second.causation_id) == ("trial 1", str(first.number))


DAMAGE = {
    "edited": ("records.jsonl", lambda lines: [line.replace(b'"a"', b'"c"') for line in lines]),
    "reordered": ("records.jsonl", lambda lines: [lines[0], lines[2], lines[1], *lines[3:]]),
    "a record removed": ("records.jsonl", lambda lines: lines[:1] + lines[2:]),
    "extended": ("records.jsonl", lambda lines: [*lines, b"\xff\n"]),
    "another seed": ("manifest.json", lambda lines: [lines[0].replace(b'"seed":0', b'"seed":1')]),
    "truncated": ("records.jsonl", lambda lines: lines[:-1]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_detected_even_without_the_marker(damage):
    receipt, (file, change) = emitting(Told(text="a"), Told(text="b")), DAMAGE[damage]
    (receipt.folder / file).write_bytes(
        b"".join(change((receipt.folder / file).read_bytes().splitlines(keepends=True)))
    )
    with refused("corrupt"):
        told(receipt.ledger)
    if damage != "truncated":
        (receipt.folder / "completion.json").unlink()
        with refused("corrupt"):
            told(receipt.ledger)


def test_the_command_checks_any_ledger_and_reads_a_crashed_prefix(command):
    folder = emitting(Told(text="a\x1b"), Told(text="cut short")).folder
    done = command("gym", "ledger", folder.name, "--tag", "test.", "--json")
    assert (done.returncode, [record["event"]["text"] for record in done.document["records"]]) == (
        0,
        ["a\x1b", "cut short"],
    )
    (folder / "records.jsonl").write_bytes((folder / "records.jsonl").read_bytes().partition(b"short")[0])
    assert command("gym", "ledger", folder).returncode == 3
    (folder / "completion.json").unlink()
    done = command("gym", "ledger", folder)
    assert (done.returncode, "2 records are intact" in done.stdout) == (1, True)


def test_a_reader_refuses_unknown_tags_and_fields():
    class Narrower(Story):
        tag = Told.tag

    folder = emitting(Told(text="a")).folder
    for catalog in EVENTS, CORE_EVENTS | Catalog(Narrower):
        with refused("unknown_format"):
            list(Ledger(folder, catalog))


def test_a_catalog_is_checked_at_definition():
    class Twin(Story):
        tag = Told.tag

    class Unversioned(Story):
        tag = "test.unversioned"

    class Unmarked(Event):
        tag = "test.unmarked/v1"

    for kind, problem in (Twin, "share the tag"), (Unversioned, "namespace.name/v1"), (Unmarked, "Story or"):
        with pytest.raises(DefinitionError, match=problem):
            EVENTS | Catalog(kind)
