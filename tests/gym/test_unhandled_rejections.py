"""An episode or a mind that loses a rejection is blamed for it."""

from pathlib import Path

from gym import play
from tests.builders import live
from tests.gym.episodes import COURT, staged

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
