import json
import os
import re
import sys
import threading
import time
from pathlib import Path

import pytest

from gym import play
from gym.episodes.events import CATALOG
from gym.kernel.ledger import Ledger
from gym.participants import resident
from gym.reports.text import print_record, print_summary
from resident.events import Decided, Woke
from tests.builders import refused
from tests.gym.episodes import COURT, events, failing, public_text, staged
from tests.processes import no_child_left
from tests.resident.model_server import WAIT, act, answering, completion
from workbench import Workbench

IVO = 'const ivo = await gym.resident("Ivo", { at: "Court", script: [], recast: true });'
TAM = IVO.replace("ivo", "tam").replace("Ivo", "Tam")
DONE = 'gym.check("done", true);'


def test_a_model_plays_through_the_environment_and_fidelity_counts_its_real_calls(bench, monkeypatch):
    with answering({"choice": "read", "source": "places"}, act("go-home")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        result = play(bench, "resident-model", model="fake", transport_mode="stdio")
    fidelity = result.fidelity
    assert (result.verdict, result.minds, result.scripted) == ("passed", {"Mara": "model:fake"}, [])
    assert (fidelity.model_calls, fidelity.served_by, fidelity.prompt_tokens) == (2, {"served": 2}, 200)
    assert fidelity.attachments == {"Mara": "hearth"}


def test_fidelity_is_not_claimed_from_a_label(bench):
    def pretender(seen):
        return WAIT

    pretender.__name__ = "model:gpt"
    fidelity = play(bench, "resident-model", minds={"Mara": pretender}).fidelity
    assert (fidelity.model_calls, fidelity.served_by, fidelity.attachments) == (0, {}, {"Mara": "town"})
    with answering() as server:
        unused = play(bench, staged(bench, COURT + DONE), minds={"*": server.mind}, transport_mode="stdio")
    assert (unused.verdict, unused.problem.code) == ("error", "no_such_part")
    assert (unused.fidelity.hosts, list(unused.fidelity.transports), server.seen) == ({}, ["inprocess"], [])


def test_a_model_that_never_decides_cannot_pass_and_the_provider_is_told_apart(bench):
    with answering(then=completion("I am a teapot.", usage=None)) as server:
        result = play(bench, "willow-week", minds={"Mara": server.mind})
    assert failing(result) == ["The mind cast as Mara gives a usable decision"]
    assert (result.fidelity.mind_failures, result.fidelity.prompt_tokens) == ({"resident": 6}, None)
    with answering(then=(401, {}, {})) as server:
        result = play(bench, "resident-model", minds={"Mara": server.mind})
    assert (result.verdict, result.problem.code) == ("error", "provider_failed")
    assert "http_401" in result.problem.message


@pytest.mark.parametrize(
    ("unanswered", "options", "code"),
    [
        (1, {}, None),
        (2, {}, "provider_failed"),
        (1, {"min_usable": 1}, "provider_failed"),
        (9, {"min_usable": 0}, None),
        (10, {"min_usable": 0}, "provider_failed"),
    ],
)
def test_a_provider_must_answer_nine_times_in_ten_unless_the_operator_says_otherwise(bench, unanswered, options, code):
    story = staged(bench, f"{COURT} {IVO} for (let n = 0; n < 10; n++) await gym.wake([ivo]); {DONE}")
    with answering(*[(500, {}, {})] * unanswered) as server:
        result = play(bench, story, minds={"Ivo": server.mind}, **options)
    assert (result.verdict, result.problem and result.problem.code) == ("error" if code else "passed", code)
    if code:
        assert f"answered {10 - unanswered} of 10 times" in result.problem.message


@pytest.mark.parametrize(("overlap", "order"), [("false", ["Ivo", "Tam"]), ("true", ["Tam", "Ivo"])])
def test_a_wave_thinks_at_once_and_commits_in_roster_order_unless_it_asks_for_overlap(bench, overlap, order):
    together = threading.Barrier(2, timeout=10)

    def reply(seen):
        together.wait()
        time.sleep(0.2 * (seen["name"] == "Ivo"))
        return WAIT

    story = staged(bench, f"{COURT} {IVO} {TAM} await gym.wake([tam, ivo], {{ overlap: {overlap} }}); {DONE}")
    with answering(then=reply) as server:
        result = play(bench, story, minds={"*": server.mind})
    assert [event.resident for event in events(result, Decided)] == order


def test_a_token_budget_ends_the_run_cleanly_even_if_the_episode_catches_errors(bench):
    story = staged(bench, f"{COURT} {IVO} for (let n = 0; n < 9; n++) await gym.wake([ivo]).catch(() => 0); {DONE}")
    with answering() as server:
        result = play(bench, story, minds={"Ivo": server.mind}, token_budget=300)
    assert (result.verdict, result.problem.code, len(server.seen)) == ("error", "token_budget", 3)
    assert Ledger(result.ledger, CATALOG).completion
    assert "token_budget" in Path(result.report).read_text()


def test_the_queue_follows_a_changed_plan_and_never_offers_a_stale_return(bench):
    plans = [{"choice": "continue", "activity": "x", "return_in_s": s} for s in (3600, 7200, 60)] + [
        {"choice": "finish"}
    ]
    story = f"""{COURT} {IVO} await gym.wake([ivo]); await gym.wake([ivo]); await gym.advance("2h");
    await gym.wake([ivo]); await gym.advance("7d"); {DONE}"""
    result = play(bench, staged(bench, story), minds={"Ivo": {"kind": "script", "steps": plans}})
    woken = [(one.at[11:16], *one.event.why) for one in Ledger(result.ledger, CATALOG) if isinstance(one.event, Woke)]
    assert woken == [("09:00", "prompt"), ("09:00", "prompt"), ("11:00", "return"), ("11:00", "prompt")]


def test_no_wall_time_reaches_a_prompt_and_no_private_text_reaches_the_public(bench, monkeypatch, capfd):
    monkeypatch.setenv("OWN_KEY", "MARK-key")
    story = f"""{COURT} {IVO} await mara.write(ivo, "MARK-letter"); await ivo.gift("MARK-name", "MARK-gift");
    for (let n = 0; n < 7; n++) {{ await gym.wake([ivo]); await gym.advance("1s"); }} {DONE}"""
    replies = [
        (500, {}, {"error": {"message": "MARK-error"}}),
        f"<think>MARK-reasoning</think>{json.dumps(act('MARK-action'))}",
        {"choice": "continue", "activity": "MARK-activity", "return_in_s": 600},
        {"choice": "read", "source": "recall", "query": "MARK-letter"},
        act("write", to="MARK-stranger", text="MARK-draft"),
        act("write", to="Mara", text="MARK-reply"),
        act("go-home"),
        {"choice": "read", "source": "gifts", "query": "MARK-name"},
        "MARK-completion",
    ]
    staged(bench, story, uses=["write", "go-home"])
    prompts = []
    for _ in range(2):
        with answering(*replies, prompt="MARK-prompt", key_env="OWN_KEY") as server:
            result = play(bench, "story", watch=print_record, minds={"Ivo": server.mind})
        prompts.append(b"".join(request.body for request in server.seen).decode())
    print_summary(result)
    assert prompts[0] == prompts[1]
    assert set(re.findall(r"\d{4}-\d\d-\d\d", prompts[0])) == {"2026-01-05"}
    assert {"letter", "gift", "name", "activity", "prompt", "stranger"} <= set(re.findall(r"MARK-(\w+)", prompts[0]))
    assert "MARK" not in public_text(result) + "".join(capfd.readouterr())
    assert server.url not in public_text(result)


def test_a_casting_that_cannot_be_is_refused_or_is_an_error(bench, monkeypatch):
    for name in "OPENAI_BASE_URL", "OPENAI_API_KEY":
        monkeypatch.delenv(name, raising=False)
    for options in [
        {"model": "any"},
        {"transport_mode": "pigeon"},
        {"minds": {"Ivo": print}, "transport_mode": "stdio"},
        {"min_usable": 1.5},
    ]:
        with refused("invalid_input"):
            play(bench, **options)
    assert not Path(".runs").exists()
    assert play(bench, minds={"Ivo": "routine:listener"}).problem.code == "not_recastable"
    assert play(bench, minds={"Ivy": "routine:listener"}).problem.code == "no_such_part"


ASK = '{"type":"request","version":1,"id":1,"method":"GET","target":"/town","headers":[],"body":""}'


@pytest.mark.parametrize(
    "lines",
    [[], ["{"], ['{"type":"greeting","version":1}'], ['{"type":"result","version":2,"id":0,"value":1}'], [ASK] * 2],
)
def test_a_child_that_breaks_the_protocol_fails_the_run_and_is_reaped(bench, monkeypatch, lines):
    program = f"import time; input(); [print(line, flush=True) for line in {lines}]; time.sleep({60 * bool(lines)})"
    monkeypatch.setattr("gym.participants.resident.COMMAND", [sys.executable, "-S", "-c", program])
    episode = staged(bench, COURT + IVO)
    with no_child_left(), Workbench.open() as own, refused("transport_failed"):
        play(own, episode, transport_mode="stdio")
    assert not list(Path(".runs").rglob("report.html"))


def test_a_malformed_response_fails_the_run_and_the_child_is_reaped(bench, monkeypatch):
    line = resident.child.line
    monkeypatch.setattr(
        resident.child, "line", lambda message: line(message).replace(b'"status":200', b'"status":"ok"')
    )
    episode = staged(bench, COURT + IVO)
    with no_child_left(), Workbench.open() as own, refused("transport_failed", "no valid response"):
        play(own, episode, transport_mode="stdio")
    assert not list(Path(".runs").rglob("report.html"))


@pytest.mark.skipif(not os.environ.get("GYM_TEST_MODEL_URL"), reason="GYM_TEST_MODEL_URL is not set")
def test_a_real_model_server(bench):
    model = os.environ.get("GYM_TEST_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
    mind = {
        "kind": "model",
        "model": model,
        "base_url": os.environ["GYM_TEST_MODEL_URL"],
        "sampling": {"max_tokens": 60},
    }
    result = play(bench, "resident-model", minds={"Mara": mind})
    assert (result.problem, result.fidelity.mind_failures["provider"]) == (None, 0)
    assert result.fidelity.served_by.total() == result.fidelity.model_calls > 0
    assert failing(result) == ([] if result.fidelity.decisions else ["The mind cast as Mara gives a usable decision"])
