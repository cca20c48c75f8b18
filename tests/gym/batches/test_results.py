import pytest

from gym import play
from gym.batches.scores import USABLE
from tests.builders import live
from tests.gym.episodes import COURT, blame, scored, staged
from workbench.base.json_values import encode

STORY = """
const ivo = await gym.resident("Ivo", { at: "Court", script: [], recast: true });
await gym.wake([ivo]);
await gym.advance("1h");
throw new Error("a private message");"""


def test_an_episodes_error_is_the_harnesss_unless_the_mind_would_not_rest(bench, monkeypatch):
    def result_of(decision):
        return scored(play(bench, "story", minds={"Ivo": lambda seen: decision}))

    monkeypatch.setattr("gym.participants.scheduler.MAX_ACTIVATIONS", 3)
    staged(bench, COURT + STORY)
    thrown = result_of({"choice": "wait"})
    assert (thrown.verdict, thrown.fault, thrown.cause, thrown.scored) == ("error", "harness", "exception", False)
    assert b"private" not in encode(thrown)
    restless = result_of({"choice": "continue", "activity": "pacing", "return_in_s": 1})
    assert (restless.verdict, restless.fault, restless.cause, restless.scored) == (
        "error",
        "resident",
        "restless",
        True,
    )


@pytest.mark.parametrize("code", ["token_budget", "provider_failed", "restless", "no_such_step"])
def test_an_episode_cannot_end_with_one_of_the_gyms_codes(bench, code):
    live(bench, f"host.fail('{code}', 'Made up.')")
    result = play(bench, "probe")
    assert (result.problem.code, *blame(result)) == (f"episode.{code}", "harness", f"episode.{code}")


def test_a_mind_that_would_not_rest_in_a_branch_is_scored(bench, monkeypatch):
    monkeypatch.setattr("gym.participants.scheduler.MAX_ACTIVATIONS", 3)
    staged(bench, f'{COURT} await gym.branch("aside", async () => {{ {STORY} }});')
    pacing = {"choice": "continue", "activity": "pacing", "return_in_s": 1}
    assert blame(play(bench, "story", minds={"Ivo": lambda seen: pacing})) == ("resident", "restless")


def test_a_mind_without_usable_turns_is_scored_even_if_the_episode_then_throws(bench):
    staged(bench, COURT + STORY)
    assert blame(play(bench, "story", minds={"Ivo": lambda seen: None})) == ("resident", "unusable_output")


def test_an_episodes_check_with_the_name_of_the_gyms_is_counted_apart(bench):
    staged(bench, COURT + STORY.replace('throw new Error("a private message")', f'gym.check("{USABLE}", false)'))
    checks = scored(play(bench, "story", minds={"Ivo": "routine:always-wait"})).checks
    assert checks == {USABLE: True, f"{USABLE} (the episode's check)": False}


def test_malformed_actions_are_unusable_output_and_only_the_gyms_own_check_is_renamed(bench):
    lookalike = "The mind cast as Tam gives a usable decision"
    staged(
        bench,
        COURT + STORY.replace('throw new Error("a private message")', f'gym.check("{lookalike}", true)'),
        ["move"],
    )
    result = play(bench, "story", minds={"Ivo": lambda seen: {"choice": "act", "action": "move", "input": {"to": 7}}})
    found = scored(result)
    assert (found.fault, found.cause) == ("resident", "unusable_output")
    assert found.checks == {lookalike: True, USABLE: False}
