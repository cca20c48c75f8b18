import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from resident.decisions import NoDecision
from resident.events import Decided, InferenceEnded, MindFailed
from resident.minds.completions import reply_in
from tests.building import refused
from tests.resident.answering import WAIT, act, answering, completion

SAY = json.dumps(act("speak", text="Yes."))


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{SAY}\n```",
        f"Here is my {{answer}}: {SAY} I hope that helps.",
        f'<think>Perhaps {{"choice": "wait"}}?</think>\n```\n{SAY}\n```',
        f'Perhaps {{"choice": "wait"}}?</think>{SAY}',
        SAY[:-1] + ', "reason": "It is polite. </think>"}',
    ],
)
def test_a_decision_is_found_in_what_models_write(content):
    assert reply_in(content).model_dump() == json.loads(SAY)


@given(st.text(), st.text(st.characters(exclude_characters="<", codec="utf-8")))
def test_any_text_gives_a_decision_or_a_reason_and_any_speech_survives_a_fence(noise, words):
    with pytest.raises(NoDecision):
        reply_in(noise)
    assert reply_in(f"```json\n{json.dumps(act('speak', text=words))}\n```").input == {"text": words}


@pytest.mark.parametrize(
    ("response", "reason", "fault"),
    [
        (completion(None), "no_content", "resident"),
        (completion(f"<think>secret {SAY}"), "no_content", "resident"),
        (completion(SAY, "length"), "truncated", "resident"),
        (completion("secret"), "invalid_json", "resident"),
        (completion({"choice": "secret"}), "invalid_decision", "resident"),
        (completion(f"{SAY} or {json.dumps(WAIT)}"), "several_decisions", "resident"),
        (completion(act("secret")), "unknown_action", "resident"),
        ((200, {}, {"error": {"message": "secret"}}), "error_in_reply", "provider"),
        ((200, {}, b"<html>secret"), "malformed_reply", "provider"),
        ((429, {}, {"error": {"message": "secret"}}), "http_429", "provider"),
    ],
)
def test_a_failed_inference_is_told_without_content_and_leaves_mail_pending(town, activate, response, reason, fault):
    town.do("Mara", "/letters", to="Ivo", text="secret")
    with answering(response) as server:
        events = activate(server.mind)
        assert (events[-1].reason, events[-1].fault, town.items("Ivo", "/letters")) == (reason, fault, [1])
        assert "secret" not in repr(events)
        activate(server.mind)
    assert town.items("Ivo", "/letters") == []


def test_a_rate_limit_is_waited_out_and_missing_usage_is_unknown_but_not_free(activate):
    with answering((429, {"retry-after-ms": "1"}, {}), completion(WAIT, usage=None), retries=1) as server:
        events = activate(server.mind, prompted=True)
    [call] = [event for event in events if isinstance(event, InferenceEnded)]
    assert (len(server.seen), call.failure, call.prompt_tokens, call.completion_tokens) == (2, None, None, None)
    assert call.charged > 1000


def test_a_mind_has_its_own_settings_and_gets_only_its_own_key(activate, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "general")
    monkeypatch.setenv("OWN_KEY", "own")
    with answering(sampling={"temperature": 0.2}, prompt="You are shy.", send_seed=True) as server:
        activate(server.mind, prompted=True)
        activate(server.mind | {"key_env": "OWN_KEY"}, prompted=True)
        with refused("invalid_input", "UNSET_KEY"):
            activate(server.mind | {"key_env": "UNSET_KEY"})
    assert [request.headers["authorization"] for request in server.seen] == ["Bearer none", "Bearer own"]
    body = json.loads(server.seen[0].body)
    assert (body["temperature"], type(body["seed"])) == (0.2, int)
    assert body["messages"][0]["content"].endswith("You are shy.")


def test_a_file_or_a_command_can_be_a_mind(town, activate):
    Path("mind.py").write_text(
        "import json\n"
        "async def decide(seen): return {'choice': 'act', 'action': 'speak', 'input': {'text': seen['name']}}\n"
        "if __name__ == '__main__': import asyncio; print(json.dumps(asyncio.run(decide(json.loads(input())))))"
    )
    minds = ["python:mind.py:decide", f"process:{sys.executable} mind.py"]
    told = [event.mind for mind in minds for event in activate(mind, prompted=True) if isinstance(event, Decided)]
    assert (told, town.unheard("Mara")) == (["python:decide", "process:" + Path(sys.executable).name], ["Ivo", "Ivo"])


@pytest.mark.parametrize(
    ("mind", "reason"),
    [
        (lambda seen: seen["secret"], "KeyError at test_minds.py"),
        (lambda seen: {"choice": "act", "action": "speak", "input": {1, 2}}, "invalid_decision"),
        ("process:false", "exit_status_1"),
        ("process:echo secret", "invalid_json"),
        ({"kind": "process", "command": ["sleep", "60"], "timeout_s": 0.05}, "timeout"),
    ],
)
def test_a_mind_that_breaks_is_a_failure_to_decide(activate, mind, reason):
    failure = activate(mind, prompted=True)[-1]
    assert isinstance(failure, MindFailed)
    assert failure.reason.startswith(reason)


@pytest.mark.parametrize("mind", ["listener", "python:nowhere.py:f", "process:no-such-command", "process:'", "model:"])
def test_a_mind_that_cannot_be_built_is_refused(activate, mind):
    with refused("invalid_input"):
        activate(mind)
