import asyncio
import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from resident.decisions import NoDecision, reply_from
from resident.events import Decided, InferenceEnded, InputRefused, MindFailed
from resident.minds.model import reply_in
from resident.minds.specs import mind_spec
from tests.builders import refused
from tests.resident.model_server import WAIT, act, answering, completion

SAY = json.dumps(act("speak", text="Yes."))
NO_CHOICE = "choice: it must be one of act, continue, finish, wait, read"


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
        (completion({"choice": "secret"}), f"invalid_decision ({NO_CHOICE})", "resident"),
        (completion('So: {"choice": "act", "secret": 1}'), "invalid_decision (action: Field required)", "resident"),
        (completion(f"{SAY} or {json.dumps(WAIT)}"), "several_decisions", "resident"),
        (completion(act("secret")), "unknown_action (it has answer-access, ", "resident"),
        ((200, {}, {"error": {"message": "secret"}}), "error_in_reply", "provider"),
        ((200, {}, b"<html>secret"), "malformed_reply", "provider"),
        ((429, {}, {"error": {"message": "secret"}}), "http_429", "provider"),
    ],
)
def test_a_failed_inference_is_told_without_content_and_leaves_mail_pending(town, activate, response, reason, fault):
    town.do("Mara", "/letters", to="Ivo", text="secret")
    with answering(response) as server:
        events = activate(server.mind)
        assert events[-1].reason.startswith(reason)
        assert (events[-1].fault, town.items("Ivo", "/letters")) == (fault, [1])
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


@pytest.fixture
def gateway(monkeypatch):
    """An environment that is set up for one provider."""
    names = "X-Gateway-Key", "User-Agent", "accept", "Accept-Encoding", "Content-Type", "Host", "X-Stainless-Lang"
    headers = ["Authorization: Bearer secret", *(f"{name}: secret" for name in names)]
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(headers))
    for name in "OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID":
        monkeypatch.setenv(name, "secret")


def test_a_minds_own_endpoint_gets_no_header_of_the_environments(activate, gateway, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "own")
    with answering(key_env="OWN_KEY") as server:
        activate(server.mind, prompted=True)
    [request] = server.seen
    assert request.headers["authorization"] == "Bearer own"
    assert "secret" not in str(dict(request.headers))
    assert f"http://{request.headers['host']}" == server.url
    assert request.headers["content-type"] == "application/json"


def test_the_environments_headers_reach_its_endpoint_and_do_not_follow_a_redirect(activate, gateway, monkeypatch):
    with answering() as other, answering((307, {"location": other.url}, {})) as own:
        monkeypatch.setenv("OPENAI_BASE_URL", own.url)
        activate("model:fake", prompted=True)
    assert own.seen[0].headers["x-gateway-key"] == own.seen[0].headers["openai-project"] == "secret"
    assert "secret" not in str(dict(other.seen[0].headers))


def test_a_variable_before_a_command_is_refused_without_its_value():
    with refused("invalid_input", "MY_KEY") as caught:
        mind_spec("process:MY_KEY=secret node agent.js").build(None)
    assert "secret" not in caught.value.message


def test_a_file_or_a_command_can_be_a_mind(town, activate):
    Path("mind.py").write_text(
        "import json\n"
        "async def decide(seen): return {'choice': 'act', 'action': 'speak', 'input': {'text': seen['name']}}\n"
        "if __name__ == '__main__': import asyncio; print(json.dumps(asyncio.run(decide(json.loads(input())))))"
    )
    minds = ["python:mind.py:decide", f"process:{sys.executable} mind.py"]
    told = [event.mind for mind in minds for event in activate(mind, prompted=True) if isinstance(event, Decided)]
    assert (told, town.unheard("Mara")) == (["python:mind.py:decide", "process:mind.py"], ["Ivo", "Ivo"])


async def awaits_what_it_cancelled(seen):
    task = asyncio.create_task(asyncio.sleep(60))
    await asyncio.sleep(0)
    task.cancel()
    await task


@pytest.mark.parametrize(
    ("mind", "reason"),
    [
        (lambda seen: next(iter(seen["letters"])), "StopIteration at test_minds.py"),
        (awaits_what_it_cancelled, "CancelledError at test_minds.py"),
        (lambda seen: seen["secret"], "KeyError at test_minds.py"),
        (lambda seen: {"choice": "act", "action": "speak", "input": {1, 2}}, "invalid_decision (it holds a value"),
        ("process:false", "exit_status_1"),
        ("process:echo secret", "invalid_json (print one JSON object"),
        ("process:true", "invalid_json (nothing was printed)"),
        ("process:seq 20000", "invalid_decision (it is larger than 64 KB)"),
        ({"kind": "process", "command": ["sleep", "60"], "timeout_s": 0.05}, "timeout"),
    ],
)
def test_a_mind_that_breaks_is_a_failure_to_decide(activate, mind, reason):
    failure = activate(mind, prompted=True)[-1]
    assert isinstance(failure, MindFailed)
    assert failure.reason.startswith(reason)


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (None, "it is null, and must be an object"),
        ("secret", "it is of type str, and must be an object"),
        ({"secret": "wait"}, NO_CHOICE),
        ({"choice": ["secret"]}, NO_CHOICE),
        ({"choice": "wait", "secret": 1}, "an unknown key: wait takes only choice"),
        ({"choice": "act", "secret": "speak"}, "action: Field required"),
        (
            {"choice": "continue", "activity": "secret", "return_in_s": "secret"},
            "return_in_s: Input should be a valid integer",
        ),
        (act("speak", secret="x" * 70_000), "it is larger than 64 KB"),
    ],
)
def test_an_unusable_answer_is_told_by_its_field_and_never_quoted(answer, problem):
    with pytest.raises(NoDecision) as raised:
        reply_from(answer)
    assert raised.value.reason == f"invalid_decision ({problem})"


@pytest.mark.parametrize(
    ("decision", "problem"),
    [
        (act("speak", secret="secret"), "text is missing"),
        (act("speak", text=["secret"]), "text has a wrong value. `workbench show speak` gives the schema"),
        (act("speak", text="secret", secret=1), "it takes only text"),
        (act("speak") | {"input": "secret"}, "`workbench show speak` gives the schema"),
    ],
)
def test_an_input_that_does_not_fit_is_told_by_its_field_and_never_quoted(activate, decision, problem):
    events = activate(decision, prompted=True)
    assert [event.problem for event in events if isinstance(event, InputRefused)] == [problem]
    assert "secret" not in repr(events)


@pytest.mark.parametrize(
    ("mind", "label"),
    [
        ("process:/usr/bin/python -u '/my home/shy.py' --key secret other.py", "process:shy.py"),
        ("process:node --import=/secret.js agents/bold.mjs", "process:bold.mjs"),
        ("process:./bin/agent --token secret.sh", "process:agent"),
        ("process:./bin/agent https://secret.pl", "process:agent"),
        ("process:./bin/agent secret KEY=secret.py", "process:agent"),
        ("python:/home/shy.py:decide", "python:shy.py:decide"),
        ("python:minds.shy:decide", "python:minds.shy:decide"),
    ],
)
def test_a_label_names_the_script_and_no_folder_or_argument(mind, label):
    assert mind_spec(mind).label == label


@pytest.mark.parametrize(
    "mind", ["listener", "python:exits.py:f", "python:nowhere.py:f", "process:no-such-command", "process:'", "model:"]
)
def test_a_mind_that_cannot_be_built_is_refused(activate, mind):
    Path("exits.py").write_text("raise SystemExit(2)")
    with refused("invalid_input"):
        activate(mind)


@pytest.mark.parametrize(
    ("mind", "advice"),
    [("python:m.py", "python:m.py:decide"), ("python:m.py:other", "no function"), ("python:m.py:bare", "one argument")],
)
def test_a_slip_in_naming_a_function_is_named(mind, advice):
    Path("m.py").write_text("def bare(): pass")
    with refused("invalid_input", advice):
        mind_spec(mind).build(None)
