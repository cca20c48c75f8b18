"""An episode or a mind that loses a rejection is blamed for it."""

from pathlib import Path

from gym import play
from tests.builders import live
from tests.gym.episodes import COURT, failing, staged

LOSE = "[1].forEach(async () => { throw new Error('lost') });"


def test_an_episode_with_an_unhandled_rejection_is_an_error(bench):
    result = play(bench, staged(bench, f"{COURT} {LOSE} gym.check('on', true);"))
    assert (result.verdict, result.problem.code) == ("error", "exception")
    assert "Error: lost" in result.problem.message


def test_a_mind_with_an_unhandled_rejection_does_not_act(bench):
    story = """const ivo = await gym.resident("Ivo", { at: "Court", mind: "routine:probe" });
    await mara.speak("Hello"); await gym.advance("1m"); gym.check("on", true);"""
    episode = staged(bench, COURT + story, uses=["probe", "speak"])
    spoke = []
    for start in "", LOSE:
        live(bench, start + "return {choice: 'act', action: 'speak', input: {text: 'Good day'}}")
        spoke.append("Good day" in Path(play(bench, episode).report).read_text())
    assert spoke == [True, False]


def test_a_check_that_is_made_after_the_end_is_not_dropped(bench):
    late = "[1].forEach(async () => { for (let n = 0; n < 5; n++) await null; gym.check('late', false) });"
    result = play(bench, staged(bench, f"{COURT} gym.check('on', true); {late}"))
    assert (result.verdict, result.problem.code) == ("error", "exception")
    assert "after the episode had ended" in result.problem.message


def test_an_episode_that_throws_after_a_failed_check_has_failed(bench):
    story = "const heard = await mara.hear(); gym.check('answers', heard.length > 0); heard[0].text;"
    result = play(bench, staged(bench, COURT + story))
    assert (result.verdict, failing(result)) == ("failed", ["answers", "The episode reaches its end"])
    assert "TypeError" in result.log[0]
