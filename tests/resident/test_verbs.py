"""What follows from a request's class when it sets `verb`."""

from engine.protocol.speech import Speak
from gym.episodes.calls.actors import Doing
from gym.episodes.calls.registry import CAPABILITIES
from resident import typings
from resident.effectors import REQUESTS, VERBS


def outdated():
    return [file.parent.name for file, text in typings.generated().items() if file.read_text("utf-8") != text]


def test_the_generated_types_and_schemas_are_up_to_date():
    assert outdated() == [], "Run `python -m resident.typings`."


def test_a_new_field_reaches_the_type_and_the_effectors_schema(monkeypatch):
    class Louder(Speak):
        volume: list[int] | None = None

    monkeypatch.setitem(VERBS, "speak", Louder)
    monkeypatch.setitem(REQUESTS, "world.speak", Louder)
    texts = {file.parent.name: text for file, text in typings.generated().items()}
    assert outdated() == ["modules", "speak"]
    assert '"speak": { text: string; volume?: Array<number> };' in texts["modules"]
    assert "properties: {text: {type: string}, volume: {type: array, items: {type: integer}}}" in texts["speak"]


def test_no_other_call_of_the_gym_hides_a_verb_from_episodes():
    """`gym.scene` is the verb, and also takes a resident."""
    assert [verb for verb in VERBS if CAPABILITIES[f"gym.{verb}"][0] is not Doing] == ["scene"]
